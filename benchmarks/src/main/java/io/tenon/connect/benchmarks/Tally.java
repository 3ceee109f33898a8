package io.tenon.connect.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Where joined orders end, in Flink's JVM or in a worker. After the last one it writes a file with
 * the nanoseconds since the first, and a checksum of every field of them all, in order.
 */
final class Tally {
  static final int RECORDS = 1_000_000;

  private final Path report;
  private int count;
  private long start;
  private long checksum;

  Tally(String report) {
    this.report = Path.of(report);
  }

  static long next(long checksum, @Nullable Object... fields) {
    return 1_000_003 * checksum + Arrays.hashCode(fields);
  }

  void add(@Nullable Object... fields) {
    if (count == 0) {
      start = System.nanoTime();
    }
    checksum = next(checksum, fields);
    if (++count == RECORDS) {
      try {
        Path draft =
            Files.writeString(
                Path.of(report + ".part"), (System.nanoTime() - start) + " " + checksum);
        Files.move(draft, report);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
