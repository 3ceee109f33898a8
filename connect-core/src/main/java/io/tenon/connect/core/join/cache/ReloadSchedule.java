package io.tenon.connect.core.join.cache;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;

/** When a FULL cache is loaded again. */
interface ReloadSchedule {
  /** The time of the load after one that ran from {@code start} to {@code end}. */
  Instant next(Instant start, Instant end, boolean afterFirst);

  /** An interval, from the start of a load or from its end. */
  record Periodic(Duration interval, boolean fromStart) implements ReloadSchedule {
    @Override
    public Instant next(Instant start, Instant end, boolean afterFirst) {
      return (fromStart ? start : end).plus(interval);
    }
  }

  /** A time of day: first the next time that it comes, and then every so many days. */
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
