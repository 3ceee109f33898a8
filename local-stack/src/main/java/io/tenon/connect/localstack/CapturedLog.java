package io.tenon.connect.localstack;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;

/** What plugins in this JVM log, until it is closed. */
public final class CapturedLog implements AutoCloseable {
  private final ByteArrayOutputStream lines = new ByteArrayOutputStream();
  private final PrintStream usual = System.err;

  public CapturedLog() {
    System.setErr(new PrintStream(lines, true, UTF_8));
  }

  public String text() {
    return lines.toString(UTF_8);
  }

  public void await(String words) {
    Await.until("the log to say " + words, () -> text().contains(words));
  }

  @Override
  public void close() {
    System.setErr(usual);
  }
}
