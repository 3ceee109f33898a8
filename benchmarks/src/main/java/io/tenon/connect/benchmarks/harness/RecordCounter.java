package io.tenon.connect.benchmarks.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Where records end that are not stored, in a worker. After the last one it writes a file with the
 * nanoseconds since the first, and a checksum of every field of them all, in order.
 */
public final class RecordCounter {

  private final Path report;
  private final int records;
  private int count;
  private long start;
  private long checksum;

  public RecordCounter(String report, int records) {
    this.records = records;
    this.report = Path.of(report);
  }

  static long next(long checksum, @Nullable Object... fields) {
    return 1_000_003 * checksum + Arrays.hashCode(fields);
  }

  public void add(@Nullable Object... fields) {
    if (count == 0) {
      start = System.nanoTime();
    }
    checksum = next(checksum, fields);
    if (++count == records) {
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
