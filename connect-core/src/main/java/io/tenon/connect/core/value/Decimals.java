package io.tenon.connect.core.value;

import io.tenon.connect.core.failure.BadRecordException;
import java.math.BigDecimal;
import java.math.RoundingMode;

/**
 * Coercions for decimal columns that have a scale. They round only if the user has asked for it.
 */
public final class Decimals {
  /** The schema parameter in which Confluent and Debezium keep a Decimal's precision. */
  public static final String PRECISION = "connect.decimal.precision";

  /** The sinks' option that allows rounding. */
  public static final String ROUNDING = "decimal.rounding";

  /** The most digits that it takes to print a double. */
  private static final int DIGITS_OF_DOUBLE = 17;

  /** How many units in the last place a double may be off after a few operations. */
  private static final int BINARY_ERROR_ULPS = 4;

  /** Such an error must start more than this many places after the column's last digit. */
  private static final int BINARY_ERROR_PLACES = 4;

  private Decimals() {}

  /**
   * Gives a {@link BigDecimal} of this scale, or a {@link Double} for NaN and the infinities. With
   * {@link RoundingMode#UNNECESSARY}, a number that has further digits is a bad record.
   */
  public static ValueType of(int precision, int scale, RoundingMode rounding) {
    return UnionValues.unwrapping(
        source -> {
          DebeziumJson debezium = DebeziumJson.of(source);
          Coercion anyNumber = withoutBinaryError(scale).from(debezium == null ? source : null);
          return value -> {
            Object number =
                anyNumber.apply(debezium == null ? value : debezium.forNumber(value, scale));
            if (!(number instanceof BigDecimal exact)) {
              return number;
            }
            BigDecimal scaled = scaled(exact, scale, rounding);
            if (scaled.precision() > precision) {
              throw new BadRecordException(
                  "the number has more than " + (precision - scale) + " digits before its point");
            }
            return scaled;
          };
        });
  }

  /**
   * Like {@link Numbers#DECIMAL}, but removes the error of floating-point arithmetic. Producers
   * that compute with doubles write 0.1 + 0.2 as 0.30000000000000004, whose last digits mean
   * nothing. Text, and a number whose schema says that it is a decimal, keep all of their digits.
   */
  static ValueType withoutBinaryError(int scale) {
    return UnionValues.unwrapping(
        source -> {
          Coercion anyNumber = Numbers.DECIMAL.from(source);
          if (ConnectType.logicalOf(source) != null) {
            return anyNumber;
          }
          return value -> {
            Object number = anyNumber.apply(value);
            return value instanceof Number
                    && number instanceof BigDecimal digits
                    && digits.scale() > scale
                ? nearestOrSame(digits, scale)
                : number;
          };
        });
  }

  private static BigDecimal nearestOrSame(BigDecimal digits, int scale) {
    BigDecimal nearest = digits.setScale(scale, RoundingMode.HALF_UP);
    BigDecimal error = nearest.subtract(digits).abs();
    return digits.precision() <= DIGITS_OF_DOUBLE
            && error.doubleValue() <= BINARY_ERROR_ULPS * Math.ulp(digits.doubleValue())
            && error.movePointRight(scale + BINARY_ERROR_PLACES).compareTo(BigDecimal.ONE) < 0
        ? nearest
        : digits;
  }

  private static BigDecimal scaled(BigDecimal number, int scale, RoundingMode rounding) {
    try {
      return number.setScale(scale, rounding);
    } catch (ArithmeticException e) {
      throw new BadRecordException(
          ("the number would have to be rounded to scale " + scale)
              + ("; widen the column, or set " + ROUNDING + "=half_up"));
    }
  }
}
