package io.tenon.connect.benchmarks;

import io.tenon.connect.localstack.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** What a {@link Tally} in another JVM has written. */
record TallyReport(long nanos, long checksum) {
  static TallyReport await(Path file, Runnable checkHealth) {
    Trials.await(() -> Files.exists(file), checkHealth, Duration.ofMillis(200));
    String[] figures = Unchecked.call(() -> Files.readString(file)).split(" ", 2);
    return new TallyReport(Long.parseLong(figures[0]), Long.parseLong(figures[1]));
  }
}
