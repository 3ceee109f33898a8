package io.tenon.connect.jdbc.source.cursor;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Notices that a server's clock has stepped back, or that a fail-over has led to a server whose
 * clock is behind. It compares the server's readings with the worker's monotonic clock.
 */
final class ClockRegressionDetector {
  /**
   * Smaller steps are ignored, because a cursor always stays further than this behind the server's
   * clock.
   */
  private static final Duration TOLERANCE = Duration.ofMillis(100);

  /** Two healthy clocks drift apart by less than one part in this many. */
  private static final int DRIFT = 1000;

  private @Nullable Instant last;
  private long lastAsked;
  private long lastAnswered;

  /**
   * Takes a reading of the server's clock. If the clock has stepped back, returns the earliest time
   * that it can have shown since the previous reading.
   *
   * @param asked the worker's monotonic time before the query that read the server's clock
   * @param answered the worker's monotonic time after that query
   */
  Optional<Instant> observe(Instant serverTime, long asked, long answered) {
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
