package io.tenon.connect.core.time;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that moves only when it is advanced or slept on. Any thread may use it. */
public final class ManualClock implements Clock {
  private final Instant start;
  private final AtomicLong elapsedNanos = new AtomicLong();

  public ManualClock(Instant start) {
    this.start = start;
  }

  public void advance(Duration time) {
    elapsedNanos.addAndGet(time.toNanos());
  }

  @Override
  public long nanoTime() {
    return elapsedNanos.get();
  }

  @Override
  public long millis() {
    return instant().toEpochMilli();
  }

  @Override
  public Instant instant() {
    return start.plusNanos(elapsedNanos.get());
  }

  /** Advances the clock and returns at once. */
  @Override
  public void sleep(Duration time) {
    advance(time);
  }
}
