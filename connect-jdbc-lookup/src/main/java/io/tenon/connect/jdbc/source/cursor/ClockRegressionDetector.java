package io.tenon.connect.jdbc.source.cursor;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Notices that a server's clock has stepped back, or that a fail-over has led to a server whose
 * clock is behind. It compares the server's readings with the worker's monotonic clock.
 */
public final class ClockRegressionDetector {
  /** A cursor stays further behind the clock than this anyway. */
  private static final Duration TOLERANCE = Duration.ofMillis(100);

  /** Two sound clocks drift apart by less than one part in this many. */
  private static final int DRIFT = 1000;

  private @Nullable Instant last;
  private long lastAsked;
  private long lastAnswered;

  /**
   * After a step, returns the earliest time that the clock can have shown since the last reading.
   *
   * @param asked as {@link System#nanoTime}, before the server read its clock
   * @param answered likewise, afterwards
   */
  public Optional<Instant> observe(Instant serverTime, long asked, long answered) {
    long leastElapsed = asked - lastAnswered;
    Optional<Instant> earliest =
        last != null
                && serverTime
                    .plus(TOLERANCE)
                    .isBefore(last.plusNanos(leastElapsed - leastElapsed / DRIFT))
            ? Optional.of(serverTime.minusNanos(answered - lastAsked))
            : Optional.empty();
    last = serverTime;
    lastAsked = asked;
    lastAnswered = answered;
    return earliest;
  }
}
