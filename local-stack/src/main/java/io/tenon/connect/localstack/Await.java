package io.tenon.connect.localstack;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Waits for something that another process does. */
public final class Await {
  private static final Duration USUAL_LIMIT = Duration.ofSeconds(90);
  private static final Duration INTERVAL = Duration.ofMillis(25);

  private Await() {}

  public static void until(String what, BooleanSupplier condition) {
    until(what, USUAL_LIMIT, condition);
  }

  public static void until(String what, Duration limit, BooleanSupplier condition) {
    long deadline = System.nanoTime() + limit.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        throw new IllegalStateException("Waited " + limit.toSeconds() + " s in vain for " + what);
      }
      pause(INTERVAL);
    }
  }

  public static void pause(Duration duration) {
    Unchecked.run(() -> TimeUnit.NANOSECONDS.sleep(duration.toNanos()));
  }
}
