package io.tenon.connect.core.value;

import io.tenon.connect.core.failure.BadRecordException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Converts counts of a unit since 1970, or since midnight, to {@code java.time} values. */
public final class Epochs {
  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();
  private static final long SECONDS_A_DAY = 86_400;
  private static final long NANOS_A_SECOND = 1_000_000_000;

  // The PostgreSQL driver, and therefore Debezium, writes infinity as these numbers in every unit.
  private static final long INFINITY = 9223372036825200000L;
  private static final long MINUS_INFINITY = -9223372036832400000L;

  private Epochs() {}

  @SuppressWarnings("JavaUtilDate") // Connect's own logical types use it.
  static long millis(java.util.Date date) {
    return date.getTime();
  }

  static LocalDate date(long days) {
    if (days < FIRST_DAY || days > LAST_DAY) {
      throw new BadRecordException(
          "the number, read as days since 1970, is outside the years 1 to 9999");
    }
    return LocalDate.ofEpochDay(days);
  }

  static Instant instant(long count, ChronoUnit unit) {
    Instant time = instant(count, perSecond(unit));
    if (time == null) {
      throw new BadRecordException(
          "the number, read as " + name(unit) + " since 1970, is outside the years 1 to 9999");
    }
    return time;
  }

  /** Returns null if the time is finite and outside the years 1 to 9999. */
  static @Nullable Instant instant(long count, long perSecond) {
    if (count == INFINITY || count == MINUS_INFINITY) {
      return count > 0 ? Instant.MAX : Instant.MIN;
    }
    long seconds = Math.floorDiv(count, perSecond);
    long days = Math.floorDiv(seconds, SECONDS_A_DAY);
    return days < FIRST_DAY || days > LAST_DAY
        ? null
        : Instant.ofEpochSecond(
            seconds, Math.floorMod(count, perSecond) * (NANOS_A_SECOND / perSecond));
  }

  static long perSecond(ChronoUnit unit) {
    return NANOS_A_SECOND / unit.getDuration().toNanos();
  }

  /** Returns a date and time without a zone, from a count that treats it as UTC. */
  static LocalDateTime wallClock(long count, ChronoUnit unit) {
    return Temporals.toWallClock(instant(count, unit), ZoneOffset.UTC);
  }

  /** Returns the time as a value of Debezium's MicroTimestamp. */
  public static long micros(LocalDateTime time) {
    if (time.equals(LocalDateTime.MAX) || time.equals(LocalDateTime.MIN)) {
      return time.equals(LocalDateTime.MAX) ? INFINITY : MINUS_INFINITY;
    }
    return time.toEpochSecond(ZoneOffset.UTC) * 1_000_000 + time.get(ChronoField.MICRO_OF_SECOND);
  }

  /** Returns a {@link LocalTime}, or text for a time that the class cannot hold, such as 24:00. */
  static Object timeOfDay(long count, ChronoUnit unit) {
    Duration time = Duration.of(count, unit);
    if (!time.isNegative() && time.toDays() == 0) {
      return LocalTime.ofNanoOfDay(time.toNanos());
    }
    Duration size = time.abs();
    return String.format(
        Locale.ROOT,
        "%s%02d:%02d:%02d.%09d",
        time.isNegative() ? "-" : "",
        size.toHours(),
        size.toMinutesPart(),
        size.toSecondsPart(),
        size.toNanosPart());
  }

  private static String name(ChronoUnit unit) {
    return switch (unit) {
      case NANOS -> "nanoseconds";
      case MICROS -> "microseconds";
      case MILLIS -> "milliseconds";
      default -> "seconds";
    };
  }
}
