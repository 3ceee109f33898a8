package io.tenon.connect.jdbc.dialect.postgres.type;

import io.tenon.connect.core.failure.BadRecordException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/**
 * Dates and times in the server's representation: days or microseconds since 2000. The lowest and
 * highest numbers stand for the infinities. Values are rounded here as the server would round them,
 * so that two keys that are equal in the table are also equal in a batch.
 */
final class PostgresTime {
  private static final long EPOCH_DAY = LocalDate.of(2000, 1, 1).toEpochDay();
  private static final long EPOCH_SECOND = EPOCH_DAY * 86_400;
  private static final long FIRST_DAY = LocalDate.of(-4713, 11, 24).toEpochDay();
  private static final LocalDate LAST_DATE = LocalDate.of(5_874_897, 12, 31);
  private static final LocalDate LAST_TIMESTAMP = LocalDate.of(294_276, 12, 31);
  private static final long MICROS = 1_000_000;
  private static final long[] STEP_OF_PRECISION = {1_000_000, 100_000, 10_000, 1_000, 100, 10, 1};
  private static final DateTimeFormatter BEFORE_CHRIST =
      DateTimeFormatter.ofPattern("yyyy-MM-dd", Locale.ROOT);

  private PostgresTime() {}

  static Object days(Object value) {
    LocalDate date = (LocalDate) value;
    if (date.equals(LocalDate.MAX) || date.equals(LocalDate.MIN)) {
      return date.equals(LocalDate.MAX) ? Integer.MAX_VALUE : Integer.MIN_VALUE;
    }
    checkDay(date.toEpochDay(), LAST_DATE);
    return (int) (date.toEpochDay() - EPOCH_DAY);
  }

  static Object timeMicros(Object value, int precision) {
    Duration time = (Duration) value;
    return round(time.toSeconds(), time.toNanosPart(), precision);
  }

  /** Takes an {@link Instant} or a {@link LocalDateTime}. */
  static Object micros(Object value, int precision) {
    if (value.equals(Instant.MAX) || value.equals(LocalDateTime.MAX)) {
      return Long.MAX_VALUE;
    } else if (value.equals(Instant.MIN) || value.equals(LocalDateTime.MIN)) {
      return Long.MIN_VALUE;
    }
    Instant instant =
        value instanceof LocalDateTime local ? local.toInstant(ZoneOffset.UTC) : (Instant) value;
    checkDay(Math.floorDiv(instant.getEpochSecond(), 86_400), LAST_TIMESTAMP);
    return round(instant.getEpochSecond() - EPOCH_SECOND, instant.getNano(), precision);
  }

  static String dateText(int days) {
    if (days == Integer.MAX_VALUE || days == Integer.MIN_VALUE) {
      return days > 0 ? "infinity" : "-infinity";
    }
    return withEra(days, "");
  }

  /** The server has no year 0 and no negative years, and wants the era after the time. */
  private static String withEra(long days, String time) {
    LocalDate date = LocalDate.ofEpochDay(EPOCH_DAY + days);
    return date.getYear() > 0
        ? date.toString().replace("+", "") + time
        : BEFORE_CHRIST.format(date) + time + " BC";
  }

  static String timeText(long micros) {
    return micros == 86_400 * MICROS ? "24:00" : LocalTime.ofNanoOfDay(micros * 1_000).toString();
  }

  static String timestampText(long micros, String zone) {
    if (micros == Long.MAX_VALUE || micros == Long.MIN_VALUE) {
      return micros > 0 ? "infinity" : "-infinity";
    }
    long day = 86_400 * MICROS;
    return withEra(Math.floorDiv(micros, day), " " + timeText(Math.floorMod(micros, day)) + zone);
  }

  /**
   * Rounds half to even to microseconds, and then half away from zero to the column's precision.
   */
  private static long round(long seconds, int nanos, int precision) {
    long micros = seconds * MICROS + (long) Math.rint(nanos / 1e9 * MICROS);
    long step = precision < 0 ? 1 : STEP_OF_PRECISION[precision];
    return Long.signum(micros) * ((Math.abs(micros) + step / 2) / step * step);
  }

  private static void checkDay(long epochDay, LocalDate last) {
    if (epochDay < FIRST_DAY || epochDay > last.toEpochDay()) {
      throw new BadRecordException("the date is outside the years 4714 BC to " + last.getYear());
    }
  }
}
