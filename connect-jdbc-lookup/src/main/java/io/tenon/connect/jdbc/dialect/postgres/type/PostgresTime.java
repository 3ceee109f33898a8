package io.tenon.connect.jdbc.dialect.postgres.type;

import io.tenon.connect.core.failure.BadRecordException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;

/**
 * Dates and times in the server's representation: days or microseconds since 2000. The lowest and
 * highest numbers stand for the infinities. Values are rounded here as the server would round them,
 * so that two keys that are equal in the table are also equal in a batch.
 */
final class PostgresTime {
  private static final long EPOCH_DAY = LocalDate.of(2000, 1, 1).toEpochDay();
  private static final long EPOCH_SECOND = EPOCH_DAY * 86_400;
  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
  private static final long MICROS = 1_000_000;
  private static final long[] STEP_OF_PRECISION = {1_000_000, 100_000, 10_000, 1_000, 100, 10, 1};

  private PostgresTime() {}

  static Object days(Object value) {
    LocalDate date = (LocalDate) value;
    if (date.equals(LocalDate.MAX) || date.equals(LocalDate.MIN)) {
      return date.equals(LocalDate.MAX) ? Integer.MAX_VALUE : Integer.MIN_VALUE;
    }
    checkDay(date.toEpochDay());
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
    checkDay(Math.floorDiv(instant.getEpochSecond(), 86_400));
    return round(instant.getEpochSecond() - EPOCH_SECOND, instant.getNano(), precision);
  }

  static String dateText(int days) {
    if (days == Integer.MAX_VALUE || days == Integer.MIN_VALUE) {
      return days > 0 ? "infinity" : "-infinity";
    }
    return LocalDate.ofEpochDay(EPOCH_DAY + days).toString().replace("+", "");
  }

  static String timeText(long micros) {
    return micros == 86_400 * MICROS ? "24:00" : LocalTime.ofNanoOfDay(micros * 1_000).toString();
  }

  static String timestampText(long micros, String zone) {
    if (micros == Long.MAX_VALUE || micros == Long.MIN_VALUE) {
      return micros > 0 ? "infinity" : "-infinity";
    }
    long day = 86_400 * MICROS;
    return dateText((int) Math.floorDiv(micros, day))
        + " "
        + timeText(Math.floorMod(micros, day))
        + zone;
  }

  /**
   * Rounds half to even to microseconds, and then half away from zero to the column's precision.
   */
  private static long round(long seconds, int nanos, int precision) {
    long micros = seconds * MICROS + (long) Math.rint(nanos / 1e9 * MICROS);
    long step = precision < 0 ? 1 : STEP_OF_PRECISION[precision];
    return Long.signum(micros) * ((Math.abs(micros) + step / 2) / step * step);
  }

  private static void checkDay(long epochDay) {
    if (epochDay < FIRST_DAY) {
      throw new BadRecordException("the date is before the year 1");
    }
  }
}
