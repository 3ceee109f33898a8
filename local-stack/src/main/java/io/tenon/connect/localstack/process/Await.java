package io.tenon.connect.localstack.process;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Waits for something that another process does. */
public final class Await {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(90);
  private static final Duration INTERVAL = Duration.ofMillis(25);
  private static final Duration LONGEST_PAUSE = Duration.ofMillis(400);

  private Await() {}

  public static void until(String what, BooleanSupplier condition) {
    until(what, DEFAULT_TIMEOUT, condition);
  }

  public static void until(String what, Duration timeout, BooleanSupplier condition) {
    long deadline = System.nanoTime() + timeout.toNanos();
    for (long asked = System.nanoTime(); !condition.getAsBoolean(); asked = System.nanoTime()) {
      if (System.nanoTime() - deadline > 0) {
        throw new IllegalStateException(
            "Timed out after " + timeout.toSeconds() + " s waiting for " + what);
      }
      // An expensive condition is polled less often, so that polling does not starve the process
      // that is being waited for.
      long cost = Math.min(2 * (System.nanoTime() - asked), LONGEST_PAUSE.toNanos());
      pause(INTERVAL.plusNanos(cost));
    }
  }

  /**
   * Runs the action on another thread, as soon as the calling thread sleeps or waits with a
   * timeout.
   */
  public static void onceCallerWaits(Runnable action) {
    Thread caller = Thread.currentThread();
    new Thread(
            () -> {
              until("the caller to wait", () -> caller.getState() == Thread.State.TIMED_WAITING);
              action.run();
            })
        .start();
  }

  public static void pause(Duration duration) {
    Unchecked.run(() -> TimeUnit.NANOSECONDS.sleep(duration.toNanos()));
  }
}
