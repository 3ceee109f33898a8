package io.tenon.connect.jdbc.dialect.mysql;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.DebeziumJson;
import io.tenon.connect.core.value.Decimals;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.core.value.ValueType;
import io.tenon.connect.jdbc.dialect.ReadFunction;
import io.tenon.connect.jdbc.dialect.base.ColumnMapping;
import io.tenon.connect.jdbc.dialect.base.ColumnMappings;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** The mappings of MySQL's dates and times. */
final class MySqlTimes {
  private static final Duration LONGEST_TIME = Duration.ofHours(839);
  private static final int LAST_YEAR = 9999;
  private static final LocalDateTime FIRST_TIMESTAMP = LocalDateTime.of(1970, 1, 1, 0, 0, 1);

  private final ColumnMappings common;
  private final ZeroDates zeroDates;

  /** The nanoseconds that the column's last digit counts. */
  private final long unit;

  private final boolean rounds;

  /**
   * Unless the user has chosen how to round, MySQL rounds a fraction of a second and MariaDB
   * truncates it. That is done here, so that keys that are equal in the table are equal in Java.
   */
  MySqlTimes(ColumnMappings common, ZeroDates zeroDates, int digits, boolean serverRounds) {
    this.common = common;
    this.zeroDates = zeroDates;
    this.rounds =
        common.rounding() == RoundingMode.UNNECESSARY
            ? serverRounds
            : common.rounding() == RoundingMode.HALF_UP;
    unit = BigInteger.TEN.pow(9 - Math.min(6, digits)).longValue();
  }

  ColumnMapping date() {
    return withZeroDates(common.date(), common.temporals().date(), source -> date -> date, "date");
  }

  ColumnMapping dateTime() {
    return withZeroDates(
        common.timestamp(), common.temporals().timestamp(), this::fitting, "datetime");
  }

  ColumnMapping timestamp() {
    return withZeroDates(
        common.instant().boundAs(time -> LocalDateTime.ofInstant((Instant) time, ZoneOffset.UTC)),
        common.temporals().instant().then(Temporals.UTC_MILLIS.timestamp().from(null)),
        ((ValueType) this::fitting).then(time -> afterEpoch((LocalDateTime) time)),
        "timestamp");
  }

  /** A TIME also holds a duration, of less than 839 hours in either direction. */
  ColumnMapping time() {
    ValueType any = common.temporals().duration();
    return new ColumnMapping(
        source ->
            any.then(time -> withinRange((Duration) time))
                .then(fitting(source))
                .then(time -> number((Duration) time))
                .from(source),
        any.then(time -> number(withinRange((Duration) time))),
        new ReadFunction(common.time().readFunction().schema(), MySqlTimes::micros),
        common.time().getter(),
        true,
        Column.Category.ORDERED);
  }

  /**
   * The text of a date with a zero month or day goes to the server, whose {@code sql_mode} decides
   * whether it is stored.
   *
   * @param anyYear coerces a key without checking its year, since it may be a cursor's position
   */
  private ColumnMapping withZeroDates(
      ColumnMapping mapping, ValueType anyYear, ValueType fit, String family) {
    return new ColumnMapping(
        source -> {
          Coercion complete =
              mapping.values().then(fit.from(source)).then(MySqlTimes::bound).from(source);
          return value -> ZeroDates.isIncomplete(value) ? value : complete.apply(value);
        },
        anyYear.then(MySqlTimes::compared),
        mapping.readFunction(),
        zeroDates.getter(family),
        true,
        mapping.category());
  }

  /**
   * The zero date is compared as the number 0, because its text is an error under {@code
   * NO_ZERO_DATE}.
   */
  private static Object compared(Object key) {
    LocalDateTime time = key instanceof LocalDate date ? date.atStartOfDay() : (LocalDateTime) key;
    if (time.getYear() < 0 && Duration.between(ZeroDates.POSITION, time).toDays() == 0) {
      return time.isBefore(ZeroDates.POSITION) ? -1L : 0L;
    }
    return bound(key);
  }

  /** The driver would write the year 0 as the year 1. */
  private static Object bound(Object value) {
    int year = value instanceof LocalDate date ? date.getYear() : ((LocalDateTime) value).getYear();
    if (year < 0 || year > LAST_YEAR) {
      throw new BadRecordException("the date is outside the years 0 to 9999");
    }
    return year == 0 ? value.toString() : value;
  }

  private static LocalDateTime afterEpoch(LocalDateTime time) {
    if (time.isBefore(FIRST_TIMESTAMP)) {
      throw new BadRecordException(
          "a TIMESTAMP holds no time before 1970-01-01T00:00:01Z; use a DATETIME column");
    }
    return time;
  }

  private static Duration withinRange(Duration time) {
    if (time.abs().compareTo(LONGEST_TIME) >= 0) {
      throw new BadRecordException("the time is outside -838:59:59 to 838:59:59");
    }
    return time;
  }

  /**
   * Fits a time to the column's digits. A time from another database's column must keep all of its
   * digits, unless the user allows rounding. For any other, the table's owner has chosen how exact
   * times are.
   */
  private Coercion fitting(@Nullable Schema source) {
    boolean mustBeExact =
        common.rounding() == RoundingMode.UNNECESSARY
            && source != null
            && (DebeziumJson.of(source) != null
                || String.valueOf(source.name()).startsWith("io.debezium."));
    return time -> {
      Object fitted =
          time instanceof Duration length ? fitted(length) : fitted((LocalDateTime) time);
      if (mustBeExact && !fitted.equals(time)) {
        throw new BadRecordException(
            "the time has more fractional digits than its column; widen the column, or set "
                + Decimals.ROUNDING
                + "=half_up");
      }
      return fitted;
    };
  }

  private LocalDateTime fitted(LocalDateTime time) {
    return time.toLocalDate()
        .atStartOfDay()
        .plus(fitted(Duration.ofNanos(time.toLocalTime().toNanoOfDay())));
  }

  private Duration fitted(Duration time) {
    long size = (time.abs().toNanos() + (rounds ? unit / 2 : 0)) / unit * unit;
    return Duration.ofNanos(time.isNegative() ? -size : size);
  }

  /**
   * The server reads the number HHMMSS.ffffff as a time. Unlike text, it sorts as the time does.
   */
  static BigDecimal number(Duration time) {
    Duration size = time.abs();
    long digits = size.toHours() * 10_000 + size.toMinutesPart() * 100L + size.toSecondsPart();
    BigDecimal number = BigDecimal.valueOf(digits).add(BigDecimal.valueOf(size.toNanosPart(), 9));
    return (time.isNegative() ? number.negate() : number).stripTrailingZeros();
  }

  private static Object micros(Object stored) {
    String text = (String) stored;
    String[] parts = text.replace("-", "").split(":", 3);
    long micros =
        (Long.parseLong(parts[0]) * 60 + Long.parseLong(parts[1])) * 60_000_000
            + new BigDecimal(parts[2]).movePointRight(6).longValueExact();
    return text.startsWith("-") ? -micros : micros;
  }
}
