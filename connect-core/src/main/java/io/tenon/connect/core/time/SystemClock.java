package io.tenon.connect.core.time;

import java.time.Duration;
import java.time.Instant;
import org.apache.kafka.connect.errors.ConnectException;

/** The JVM's clock. No other class reads it. */
final class SystemClock implements Clock {
  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public long millis() {
    return System.currentTimeMillis();
  }

  @Override
  public Instant instant() {
    return Instant.now();
  }

  @Override
  public void sleep(Duration time) {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ConnectException("Interrupted while waiting", e);
    }
  }
}
