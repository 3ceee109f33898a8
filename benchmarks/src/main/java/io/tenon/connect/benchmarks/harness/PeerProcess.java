package io.tenon.connect.benchmarks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.benchmarks.workload.ShopOrder;
import io.tenon.connect.localstack.process.Commands;
import io.tenon.connect.localstack.process.Jdk;
import io.tenon.connect.localstack.process.Unchecked;
import java.io.File;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A peer in a JVM of its own, with a worker's heap. It runs a job for each line that it is sent, so
 * that its code stays compiled from run to run as a worker's does.
 */
public final class PeerProcess implements AutoCloseable {
  private final Process process;

  /**
   * The main class is in the package of joins, and is given by name so that this JVM does not load
   * it.
   */
  public PeerProcess(String main, Path jars, Path scratch, String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Jdk.current().program("java"),
                "-Xmx2G",
                "-XX:+UseG1GC",
                "-Djava.io.tmpdir=" + scratch,
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                "-cp",
                Commands.codeSourceOf(ShopOrder.class)
                    + File.pathSeparator
                    + jars
                    + File.separator
                    + "*",
                "io.tenon.connect.benchmarks.join." + main));
    command.addAll(List.of(arguments));
    process =
        Unchecked.call(
            new ProcessBuilder(command)
                    .redirectOutput(ProcessBuilder.Redirect.INHERIT)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                ::start);
  }

  public void send(String line) {
    new PrintStream(process.getOutputStream(), true, UTF_8).println(line);
  }

  public void checkHealth() {
    if (!process.isAlive()) {
      throw new IllegalStateException("The peer failed, as printed above");
    }
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }
}
