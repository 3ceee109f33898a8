package io.tenon.connect.clickhouse.types;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Decimals;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;

/**
 * Numeric types. An integer, or a decimal's unscaled value, is coerced to a Long if it fits, and
 * otherwise to a BigInteger.
 */
final class NumberTypes {
  static final ColumnType FLOAT32 =
      new ColumnType(
          Numbers.FLOAT32,
          (value, out) -> out.integer(Float.floatToRawIntBits((Float) value), Float.BYTES),
          0f);
  static final ColumnType FLOAT64 =
      new ColumnType(
          Numbers.FLOAT64,
          (value, out) -> out.integer(Double.doubleToRawLongBits((Double) value), Double.BYTES),
          0d);
  static final ColumnType BFLOAT16 =
      storedAsInteger(Numbers.FLOAT32.then(value -> toBfloat16((Float) value)), Short.BYTES);
  static final ColumnType BOOL =
      new ColumnType(Scalars.BOOLEAN, (value, out) -> out.flag((Boolean) value), false);

  private NumberTypes() {}

  static ColumnType integer(int bits, boolean signed) {
    int magnitude = signed ? bits - 1 : bits;
    if (magnitude < Long.SIZE) {
      long max = -1L >>> (Long.SIZE - magnitude);
      return storedAsInteger(Numbers.integer(signed ? -max - 1 : 0, max), bits / Byte.SIZE);
    }
    String outside = "the number is outside the range of " + (signed ? "Int" : "UInt") + bits;
    ValueType wide =
        source -> {
          Coercion decimal = Numbers.DECIMAL.from(source);
          return value -> {
            if (value instanceof Long number && number >= 0) {
              return number;
            }
            BigInteger number = exact(Numbers.toDecimal(decimal.apply(value)));
            if (number.bitLength() > magnitude || (!signed && number.signum() < 0)) {
              throw new BadRecordException(outside);
            }
            return narrowed(number);
          };
        };
    return storedAsInteger(wide, bits / Byte.SIZE);
  }

  static ColumnType decimal(int precision, int scale, RoundingMode rounding) {
    ValueType digits =
        Decimals.of(precision, scale, rounding)
            .then(value -> narrowed(Numbers.toDecimal(value).unscaledValue()));
    return storedAsInteger(
        digits, precision <= 9 ? 4 : precision <= 18 ? 8 : precision <= 38 ? 16 : 32);
  }

  /** Any type that is stored as an integer of this many bytes. */
  static ColumnType storedAsInteger(ValueType values, int width) {
    return new ColumnType(
        values,
        (value, out) -> {
          if (value instanceof Long number) {
            out.integer(number, width);
          } else {
            out.integer((BigInteger) value, width);
          }
        },
        0L);
  }

  /** The upper half of a float's bits, rounded to the nearest value and at a tie to an even one. */
  private static long toBfloat16(float number) {
    int bits = Float.floatToIntBits(number);
    int rounded = (bits + 0x7fff + ((bits >>> Short.SIZE) & 1)) & 0xffff_0000;
    float stored = Float.intBitsToFloat(rounded);
    if (Float.isInfinite(stored) != Float.isInfinite(number) || (stored == 0 && number != 0)) {
      throw new BadRecordException("the number is too large or too small for its type");
    }
    return Integer.toUnsignedLong(rounded) >>> Short.SIZE;
  }

  private static BigInteger exact(BigDecimal number) {
    try {
      return number.toBigIntegerExact();
    } catch (ArithmeticException e) {
      throw new BadRecordException("expected a whole number, found a fraction");
    }
  }

  private static Object narrowed(BigInteger number) {
    return number.bitLength() < Long.SIZE ? Long.valueOf(number.longValue()) : number;
  }
}
