package io.tenon.connect.clickhouse.types;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.DebeziumJson;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.core.value.ValueType;
import java.math.BigInteger;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Time, Time64 and the intervals, which all store a signed length of time. */
final class DurationTypes {
  private static final Duration TIME_LIMIT = Duration.ofHours(1000);
  private static final BigInteger NANOS_A_SECOND = BigInteger.valueOf(1_000_000_000);
  private static final ValueType COUNT = Numbers.integer(Long.MIN_VALUE, Long.MAX_VALUE);

  /** Debezium's text has every part, also those that are zero. */
  private static final Pattern WHOLE_MONTHS =
      Pattern.compile("P(?!$)(?:(-?\\d{1,9})Y)?(?:(-?\\d{1,9})M)?(?:0D)?(?:T0H0M0S|T0S)?");

  private static final Map<String, Integer> MONTHS = Map.of("Month", 1, "Quarter", 3, "Year", 12);
  private static final Map<String, ChronoUnit> FIXED_UNITS =
      Map.of(
          "Nanosecond", ChronoUnit.NANOS,
          "Microsecond", ChronoUnit.MICROS,
          "Millisecond", ChronoUnit.MILLIS,
          "Second", ChronoUnit.SECONDS,
          "Minute", ChronoUnit.MINUTES,
          "Hour", ChronoUnit.HOURS,
          "Day", ChronoUnit.DAYS,
          "Week", ChronoUnit.WEEKS);

  private final TimeRules rules;

  DurationTypes(TimeRules rules) {
    this.rules = rules;
  }

  ColumnType time(int digits, int width) {
    long perSecond = BigInteger.TEN.pow(digits).longValue();
    long nanosEach = 1_000_000_000 / perSecond;
    return NumberTypes.storedAsInteger(
        rules
            .temporalsFor(rules.temporals().zone(), perSecond)
            .duration(digits)
            .then(
                value -> {
                  Duration time = (Duration) value;
                  if (time.abs().compareTo(TIME_LIMIT) >= 0) {
                    throw new BadRecordException(
                        "the time is outside -999:59:59 to 999:59:59; if it is a number, check"
                            + " epoch.unit");
                  }
                  return rules.ticks(time.toNanos(), nanosEach);
                }),
        width);
  }

  /**
   * Returns null for a unit that the sink does not know. A bare number counts in the column's unit,
   * unless it is from Debezium.
   */
  @Nullable ColumnType interval(String unit) {
    ValueType counted = countsOf(unit);
    if (counted == null) {
      return null;
    }
    return NumberTypes.storedAsInteger(
        source -> {
          Coercion interval = counted.from(source);
          if (ConnectType.logicalOf(source) != null || DebeziumJson.of(source) != null) {
            return interval;
          }
          Coercion number = COUNT.from(source);
          return value -> (Temporals.isNumber(value) ? number : interval).apply(value);
        },
        Long.BYTES);
  }

  private @Nullable ValueType countsOf(String unit) {
    ChronoUnit fixed = FIXED_UNITS.get(unit);
    if (fixed != null) {
      BigInteger each = nanos(fixed.getDuration());
      return rules.temporals().duration().then(time -> divide(nanos((Duration) time), each, unit));
    }
    Integer each = MONTHS.get(unit);
    return each == null
        ? null
        : Scalars.TEXT.then(text -> divide(months((String) text), BigInteger.valueOf(each), unit));
  }

  private static long divide(BigInteger length, BigInteger each, String unit) {
    BigInteger[] units = length.divideAndRemainder(each);
    if (units[1].signum() != 0) {
      throw new BadRecordException("the interval is not a whole number of the unit " + unit);
    } else if (units[0].bitLength() >= Long.SIZE) {
      throw new BadRecordException("the interval is outside the range of Interval" + unit);
    }
    return units[0].longValue();
  }

  private static BigInteger nanos(Duration time) {
    return BigInteger.valueOf(time.toSeconds())
        .multiply(NANOS_A_SECOND)
        .add(BigInteger.valueOf(time.toNanosPart()));
  }

  private static BigInteger months(String text) {
    Matcher parts = WHOLE_MONTHS.matcher(text.strip());
    if (!parts.matches()) {
      throw new BadRecordException("expected an interval of only years and months, such as P1Y6M");
    }
    return BigInteger.valueOf(
        12 * Long.parseLong(requireNonNullElse(parts.group(1), "0"))
            + Long.parseLong(requireNonNullElse(parts.group(2), "0")));
  }
}
