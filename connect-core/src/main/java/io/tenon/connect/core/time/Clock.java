package io.tenon.connect.core.time;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/**
 * The time, and a way to let it pass. A plugin's entry point hands {@link #SYSTEM} down to the
 * classes that need it, so that a test can give them a {@link ManualClock} and need not sleep.
 */
public interface Clock extends InstantSource {
  // Only this initializer uses SystemClock, so no two threads can initialize them in opposite
  // orders.
  @SuppressWarnings("ClassInitializationDeadlock")
  Clock SYSTEM = new SystemClock();

  /**
   * Monotonic time, for timeouts and durations. Only the difference of two readings has meaning.
   */
  long nanoTime();

  /** Wall-clock time in milliseconds since the epoch. It may step forwards or backwards. */
  @Override
  long millis();

  @Override
  default Instant instant() {
    return Instant.ofEpochMilli(millis());
  }

  /**
   * Blocks the calling thread. An interrupt ends the sleep with a {@code ConnectException}, and
   * leaves the thread's interrupt flag set.
   */
  void sleep(Duration time);
}
