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
 * Runs a competing product in its own JVM, with the same heap as a worker. The process runs one job
 * for each line that it is sent, so its JIT-compiled code is kept from run to run, as a worker's
 * is.
 */
public final class PeerProcess implements AutoCloseable {
  private final Process process;

  /**
   * Starts the process. {@code main} names a class under this module's package. It is passed as
   * text because this JVM lacks the libraries to load that class.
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
                "io.tenon.connect.benchmarks." + main));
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
