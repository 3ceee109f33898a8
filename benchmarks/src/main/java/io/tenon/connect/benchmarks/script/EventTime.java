package io.tenon.connect.benchmarks.script;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** The timestamps of generated records. */
public final class EventTime {
  /**
   * The time of the first record. It is a whole hour, so windows cut the records in the same places
   * in every run, and it is recent, so the broker expires nothing.
   */
  @SuppressWarnings("TimeInStaticInitializer") // The data and its model must agree on it.
  public static final long START =
      Instant.now().truncatedTo(ChronoUnit.HOURS).minus(Duration.ofHours(6)).toEpochMilli();

  /** Every record of a workload is earlier than this. */
  public static final long END = START + Duration.ofHours(4).toMillis();

  /** The time of a sentinel, which closes the workload's last windows and is in none of them. */
  public static final long SENTINEL = END + Duration.ofMinutes(1).toMillis();

  private EventTime() {}

  /** Returns the time of a record, given its position among records that come at a steady rate. */
  public static long of(long position, int perSecond) {
    return START + position * 1000 / perSecond;
  }

  /** Returns the starts of the windows of 10 seconds, advancing by 2, that hold this time. */
  public static long[] hoppingStarts(long time) {
    long last = time - time % 2_000;
    return new long[] {last - 8_000, last - 6_000, last - 4_000, last - 2_000, last};
  }
}
