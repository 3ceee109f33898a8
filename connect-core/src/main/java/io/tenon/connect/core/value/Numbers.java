package io.tenon.connect.core.value;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.text.Whitespace;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Coercions for number columns. They accept numbers of any width and numbers as text, and they
 * refuse a number that would overflow.
 */
public final class Numbers {
  /** Gives a {@link Float}. */
  public static final ValueType FLOAT32 = numeric(Numbers::toFloat);

  /** Gives a {@link Double}. */
  public static final ValueType FLOAT64 = numeric(Numbers::toDouble);

  /** Gives a {@link BigDecimal}, or a {@link Double} for NaN and the infinities. */
  public static final ValueType DECIMAL = numeric(Numbers::toDecimalOrSpecial);

  /** The most digits that a number may have, before or after its point. */
  public static final int MAX_DIGITS = 10_000;

  private Numbers() {}

  /** Gives a {@link Long} from {@code min} to {@code max}. A fraction is refused. */
  public static ValueType integer(long min, long max) {
    return numeric(
        value -> {
          long number = toLong(value);
          if (number < min || number > max) {
            throw new BadRecordException("the number is outside " + min + " to " + max);
          }
          return value instanceof Long ? value : Long.valueOf(number);
        });
  }

  /** Like {@link #DECIMAL}, rounded half away from zero, as a cast in SQL rounds. */
  public static ValueType decimal(int precision, int scale) {
    return Decimals.of(precision, scale, RoundingMode.HALF_UP);
  }

  static long toLong(Object value) {
    if (isWhole(value)) {
      return ((Number) value).longValue();
    }
    BigDecimal number = toDecimal(value);
    try {
      return number.longValueExact();
    } catch (ArithmeticException e) {
      throw new BadRecordException(
          number.stripTrailingZeros().scale() > 0
              ? "expected a whole number, found a fraction"
              : "the number does not fit in 64 bits");
    }
  }

  public static BigDecimal toDecimal(Object value) {
    if (toDecimalOrSpecial(value) instanceof BigDecimal number) {
      return number;
    }
    throw new BadRecordException("expected a finite number, found NaN or infinity");
  }

  public static boolean isWhole(@Nullable Object value) {
    return value instanceof Long
        || value instanceof Integer
        || value instanceof Short
        || value instanceof Byte;
  }

  /** In a number column, a date or time becomes the epoch count that schemaless JSON would hold. */
  private static ValueType numeric(Coercion coercion) {
    return UnionValues.unwrapping(
        source -> {
          DebeziumJson debezium = DebeziumJson.of(source);
          if (debezium != null) {
            return value -> coercion.apply(debezium.forNumber(value, null));
          }
          if (ConnectType.logicalOf(source) == ConnectType.BITS) {
            return value -> coercion.apply(unpacked(Scalars.toBytes(value)));
          }
          return ConnectType.logicalOf(source) == ConnectType.DATE
              ? value ->
                  coercion.apply(Math.floorDiv(ConnectType.millis(value), WireValues.MILLIS_A_DAY))
              : MySqlIntegers.restoring(source, coercion);
        });
  }

  /** Debezium packs a bit string as an unsigned little-endian number. */
  private static BigDecimal unpacked(byte[] bits) {
    if (bits.length > MAX_DIGITS) {
      throw tooManyDigits();
    }
    byte[] bigEndian = new byte[bits.length];
    for (int i = 0; i < bits.length; i++) {
      bigEndian[bits.length - 1 - i] = bits[i];
    }
    return new BigDecimal(new BigInteger(1, bigEndian));
  }

  private static Object toDecimalOrSpecial(Object value) {
    if (value instanceof BigDecimal number) {
      return bounded(number);
    } else if (isWhole(value)) {
      return BigDecimal.valueOf(((Number) value).longValue());
    } else if (value instanceof String || value instanceof Number) {
      return parse(value.toString());
    } else if (value instanceof Boolean flag) {
      return flag ? BigDecimal.ONE : BigDecimal.ZERO;
    } else if (value instanceof java.util.Date date) {
      return BigDecimal.valueOf(Epochs.millis(date));
    }
    return variableScaleDecimal(value);
  }

  private static Object toDouble(Object value) {
    if (value instanceof Double) {
      return value;
    }
    // A Float is converted through its decimal digits, so that 0.1 gives the same double with a
    // schema and without one.
    Number number = (Number) toDecimalOrSpecial(value);
    return checkedApproximation(number, number.doubleValue());
  }

  private static Object toFloat(Object value) {
    if (value instanceof Float) {
      return value;
    }
    Number number = (Number) (value instanceof Double ? value : toDecimalOrSpecial(value));
    return checkedApproximation(number, number.floatValue());
  }

  private static Number checkedApproximation(Number exact, Number approximate) {
    boolean finite = exact instanceof BigDecimal || Double.isFinite(exact.doubleValue());
    boolean zero =
        exact instanceof BigDecimal number ? number.signum() == 0 : exact.doubleValue() == 0;
    double result = approximate.doubleValue();
    if ((finite && Double.isInfinite(result)) || (!zero && result == 0)) {
      throw new BadRecordException("the number is too large or too small for its type");
    }
    return approximate;
  }

  private static Object parse(String text) {
    if (text.length() > MAX_DIGITS) {
      throw tooManyDigits();
    }
    try {
      return bounded(new BigDecimal(Whitespace.strip(text)));
    } catch (NumberFormatException e) {
      return switch (Whitespace.strip(text).toLowerCase(Locale.ROOT)) {
        case "nan" -> Double.NaN;
        case "infinity", "+infinity", "inf" -> Double.POSITIVE_INFINITY;
        case "-infinity", "-inf" -> Double.NEGATIVE_INFINITY;
        default -> throw new BadRecordException("expected a number, found " + describe(text));
      };
    }
  }

  private static String describe(String text) {
    if (text.contains(",") && text.matches("[-+\\d.,\\s]*")) {
      return "text with a comma, which is ambiguous; write it as 1234.5";
    } else if (text.matches("(?![a-z]+$)[A-Za-z0-9+/]+=*") && text.length() % 4 == 0) {
      return "other text. A base64 decimal has no scale without its schema: send the schema, or"
          + " set Debezium's decimal.handling.mode=string";
    }
    return text.isBlank() ? "empty text" : "other text";
  }

  /**
   * Reads Debezium's object of {@code scale} and {@code value}. Without a schema, the value is
   * base64 text.
   */
  private static BigDecimal variableScaleDecimal(Object value) {
    Object scale = Rows.get(value, "scale");
    Object unscaled = Rows.get(value, "value");
    if (!(scale instanceof Number digits) || unscaled == null) {
      throw TypeMismatch.expected("a number", value);
    }
    byte[] bytes = Scalars.toBytes(unscaled);
    if (bytes.length == 0
        || bytes.length > MAX_DIGITS
        || Math.abs(digits.doubleValue()) > MAX_DIGITS) {
      throw tooManyDigits();
    }
    return bounded(new BigDecimal(new BigInteger(bytes), digits.intValue()));
  }

  private static BigDecimal bounded(BigDecimal number) {
    if (number.scale() > MAX_DIGITS || (long) number.precision() - number.scale() > MAX_DIGITS) {
      throw tooManyDigits();
    }
    return number;
  }

  private static BadRecordException tooManyDigits() {
    return new BadRecordException("a number must have 1 to " + MAX_DIGITS + " digits");
  }
}
