package io.tenon.connect.benchmarks.harness;

import io.tenon.connect.localstack.process.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** What a {@link RecordCounter} in another JVM has written. */
public record RecordCounterReport(long nanos, long checksum) {
  public static RecordCounterReport await(Path file, Runnable checkHealth) {
    SinkTrials.await(() -> Files.exists(file), checkHealth, Duration.ofMillis(200));
    String[] results = Unchecked.call(() -> Files.readString(file)).split(" ", 2);
    return new RecordCounterReport(Long.parseLong(results[0]), Long.parseLong(results[1]));
  }
}
