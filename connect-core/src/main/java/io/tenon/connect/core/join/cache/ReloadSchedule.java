package io.tenon.connect.core.join.cache;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;

/** When a FULL cache is loaded again. */
interface ReloadSchedule {
  /**
   * Returns when the next load is due, after a load that ran from {@code start} to {@code end}.
   *
   * @param afterFirst whether that load was the cache's first
   */
  Instant next(Instant start, Instant end, boolean afterFirst);

  /** Reloads at an interval, measured from the start of the previous load or from its end. */
  record Periodic(Duration interval, boolean fromStart) implements ReloadSchedule {
    @Override
    public Instant next(Instant start, Instant end, boolean afterFirst) {
      return (fromStart ? start : end).plus(interval);
    }
  }

  /** Reloads at a time of day: first at its next occurrence, and then every {@code days} days. */
  record Timed(LocalTime time, ZoneId zone, int days) implements ReloadSchedule {
    @Override
    public Instant next(Instant start, Instant end, boolean afterFirst) {
      LocalDate day = LocalDate.ofInstant(start, zone);
      return on(day).isAfter(start) ? on(day) : on(day.plusDays(afterFirst ? 1 : days));
    }

    private Instant on(LocalDate day) {
      return ZonedDateTime.of(day, time, zone).toInstant();
    }
  }
}
