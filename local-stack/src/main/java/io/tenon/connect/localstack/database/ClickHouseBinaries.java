package io.tenon.connect.localstack.database;

import com.sun.jna.NativeLibrary;
import io.tenon.connect.localstack.process.Commands;
import io.tenon.connect.localstack.process.Downloads;
import io.tenon.connect.localstack.process.Jdk;
import io.tenon.connect.localstack.process.Loopback;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Finds a ClickHouse to run: a recent {@code clickhouse} on PATH, or else chDB, its embedded build.
 */
final class ClickHouseBinaries {
  private static final String CHDB_VERSION = "26.7.3-stable.1";
  private static final String RECENT = "(?s).*version (2[6-9]|[3-9]\\d)\\..*";

  private ClickHouseBinaries() {}

  /** Returns the server's command line. A {@code nativePort} of 0 disables the native protocol. */
  static List<String> server(Path folder, Path config, int port, int nativePort) {
    Optional<String> installed =
        Commands.onPath("clickhouse")
            .map(bin -> bin.resolve("clickhouse").toString())
            .filter(
                program ->
                    Commands.run(folder, List.of(program, "local", "--version")).matches(RECENT));
    if (installed.isPresent()) {
      return List.of(installed.get(), "server", "--config-file=" + config);
    }
    return List.of(
        Jdk.current().program("java"),
        "-Xmx64m",
        "-XX:+UseSerialGC",
        "-cp",
        Commands.codeSourceOf(ClickHouseBinaries.class)
            + File.pathSeparator
            + Commands.codeSourceOf(NativeLibrary.class),
        ClickHouseBinaries.class.getName(),
        library().toString(),
        "--listen_host=" + Loopback.HOST,
        "--http_port=" + port,
        "--tcp_port=" + nativePort,
        "--log-level=warning",
        "--path=" + folder.resolve("data"),
        "--config-file=" + config,
        "--query="
            + (nativePort == 0 ? "" : "SYSTEM START LISTEN TCP; ")
            + "SYSTEM START LISTEN HTTP; SELECT sleepEachRow(1) FROM numbers(86400) SETTINGS"
            + " max_block_size=1 FORMAT Null");
  }

  /**
   * Runs the chDB library whose path is the first argument. chDB serves requests only while its
   * query runs, so that query sleeps for a day.
   */
  public static void main(String[] arguments) {
    NativeLibrary.getInstance(arguments[0])
        .getFunction("query_stable_v2")
        .invokePointer(new Object[] {arguments.length, arguments});
  }

  private static Path library() {
    boolean mac = System.getProperty("os.name").startsWith("Mac");
    String processor = System.getProperty("os.arch").equals("aarch64") ? "arm64" : "x64";
    String platform = mac ? "darwin-" + processor : "linux-" + processor + "-gnu";
    return Downloads.npmPackage("@chdb/lib-" + platform, CHDB_VERSION).resolve("libchdb.so");
  }
}
