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
import java.util.Map;
import java.util.stream.IntStream;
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

  // Debezium's milliseconds are those numbers divided by 1,000.
  private static final long INFINITY_MILLIS = INFINITY / 1000;
  private static final long MINUS_INFINITY_MILLIS = MINUS_INFINITY / 1000;

  // Debezium's counts of days have overflowed. It streams the first number, and a snapshot gives
  // one
  // of the next two, depending on its JVM's time zone. The last number is the JDBC source's.
  private static final int[] INFINITY_DAYS = {
    -2147472692, -622191234, -622191233, Integer.MAX_VALUE
  };
  private static final int[] MINUS_INFINITY_DAYS = {
    -2147472691, -625821272, -625821271, Integer.MIN_VALUE
  };
  private static final Map<String, String> INFINITY_TEXTS =
      Map.of(
          "-5877611-06-21Z", "infinity",
          "+292278994-08-16Z", "infinity",
          "+292278994-08-17Z", "infinity",
          "-5877611-06-22Z", "-infinity",
          "+292269055-12-02Z", "-infinity",
          "+292269055-12-03Z", "-infinity",
          "+294247-01-10T04:00:25.2Z", "infinity",
          "-290308-12-21T19:59:27.6Z", "-infinity");

  // A number with no schema that is outside these days is more likely to be something else, such as
  // a count of seconds. The first is PostgreSQL's first day, and the last is below 19000101.
  private static final long FIRST_LIKELY_DAY = LocalDate.of(-4713, 11, 24).toEpochDay();
  private static final long LAST_LIKELY_DAY = LocalDate.of(50_000, 12, 31).toEpochDay();

  private Epochs() {}

  @SuppressWarnings("JavaUtilDate") // Connect's own logical types use it.
  static long millis(java.util.Date date) {
    return date.getTime();
  }

  /** Decodes a count that its schema declares to be days. */
  static LocalDate date(long days) {
    LocalDate infinite = days >= FIRST_DAY && days <= LAST_DAY ? null : infiniteDate(days);
    if (infinite != null) {
      return infinite;
    } else if (days != (int) days) {
      throw new BadRecordException("the date's count of days has more than 32 bits");
    }
    return LocalDate.ofEpochDay(days);
  }

  /** Reads a number that has no schema as days, if that gives a likely date. */
  static LocalDate likelyDate(long days, boolean fromDebezium) {
    boolean likely =
        fromDebezium
            ? days >= FIRST_LIKELY_DAY && days <= LAST_LIKELY_DAY
            : days >= FIRST_DAY && days <= LAST_DAY;
    if (!likely && infiniteDate(days) == null) {
      throw new BadRecordException(
          "the number, read as days since 1970, is outside the years "
              + (fromDebezium ? "4714 BC to 50000; send schemas" : "1 to 9999"));
    }
    return date(days);
  }

  private static @Nullable LocalDate infiniteDate(long days) {
    if (IntStream.of(INFINITY_DAYS).anyMatch(each -> each == days)) {
      return LocalDate.MAX;
    }
    return IntStream.of(MINUS_INFINITY_DAYS).anyMatch(each -> each == days) ? LocalDate.MIN : null;
  }

  /**
   * Returns the date as a count of days. The infinities become the highest and the lowest count,
   * which keeps the order of dates.
   */
  public static int days(LocalDate date) {
    if (date.equals(LocalDate.MAX) || date.equals(LocalDate.MIN)) {
      return date.equals(LocalDate.MAX) ? Integer.MAX_VALUE : Integer.MIN_VALUE;
    }
    long days = date.toEpochDay();
    if (days != (int) days) {
      throw new BadRecordException("the date or time is outside the range of its type");
    }
    return (int) days;
  }

  /** Decodes a count whose schema declares its unit, which is milliseconds or finer. */
  static Instant instant(long count, ChronoUnit unit) {
    if (unit == ChronoUnit.MICROS && (count > INFINITY || count < MINUS_INFINITY)) {
      throw new BadRecordException(
          "the count of microseconds has overflowed, as Debezium's does after the year 294246");
    }
    Instant infinite =
        unit == ChronoUnit.MILLIS || Math.abs(count) >= INFINITY ? infinity(count) : null;
    return infinite == null ? finite(count, perSecond(unit)) : infinite;
  }

  /** Returns null if the time is finite and outside the years 1 to 9999. */
  static @Nullable Instant instant(long count, long perSecond) {
    Instant infinite = infinity(count);
    if (infinite != null) {
      return infinite;
    }
    long days = Math.floorDiv(Math.floorDiv(count, perSecond), SECONDS_A_DAY);
    return days < FIRST_DAY || days > LAST_DAY ? null : finite(count, perSecond);
  }

  private static @Nullable Instant infinity(long count) {
    if (count == INFINITY || count == INFINITY_MILLIS) {
      return Instant.MAX;
    }
    return count == MINUS_INFINITY || count == MINUS_INFINITY_MILLIS ? Instant.MIN : null;
  }

  private static Instant finite(long count, long perSecond) {
    return Instant.ofEpochSecond(
        Math.floorDiv(count, perSecond),
        Math.floorMod(count, perSecond) * (NANOS_A_SECOND / perSecond));
  }

  /** Replaces the dates that stand for the infinities in Debezium's ISO-8601 text. */
  static String namingInfinity(String text) {
    return INFINITY_TEXTS.getOrDefault(text, text);
  }

  static long perSecond(ChronoUnit unit) {
    return NANOS_A_SECOND / unit.getDuration().toNanos();
  }

  /** Returns a date and time without a zone, from a count that treats it as UTC. */
  static LocalDateTime wallClock(long count, ChronoUnit unit) {
    if (unit == ChronoUnit.NANOS && (count == Long.MAX_VALUE || count == Long.MIN_VALUE)) {
      return count > 0 ? LocalDateTime.MAX : LocalDateTime.MIN;
    }
    return Temporals.toWallClock(instant(count, unit), ZoneOffset.UTC);
  }

  /** Returns the time as a value of Debezium's MicroTimestamp. */
  public static long micros(LocalDateTime time) {
    if (time.equals(LocalDateTime.MAX) || time.equals(LocalDateTime.MIN)) {
      return time.equals(LocalDateTime.MAX) ? INFINITY : MINUS_INFINITY;
    }
    long seconds = time.toEpochSecond(ZoneOffset.UTC);
    if (Math.abs(seconds) >= INFINITY / 1_000_000) {
      throw new BadRecordException("the year is past 294246, where a count of microseconds ends");
    }
    return seconds * 1_000_000 + time.get(ChronoField.MICRO_OF_SECOND);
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
}
