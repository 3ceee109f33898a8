package io.tenon.connect.jdbc.dialect.mysql;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.DebeziumJson;
import io.tenon.connect.core.value.Decimals;
import io.tenon.connect.core.value.MySqlIntegers;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.UnionValues;
import io.tenon.connect.core.value.ValueType;
import io.tenon.connect.jdbc.dialect.ColumnReader;
import io.tenon.connect.jdbc.dialect.ReadFunction;
import io.tenon.connect.jdbc.dialect.base.ColumnMapping;
import io.tenon.connect.jdbc.dialect.base.ColumnMappings;
import io.tenon.connect.jdbc.dialect.base.ColumnMetadata;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.BitSet;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** The mappings of MySQL's number types, among them {@code BIT} and {@code YEAR}. */
final class MySqlNumbers {
  private static final long FIRST_YEAR = 1901;
  private static final long LAST_YEAR = 2155;

  /** How many units in the last place a float may be off and still count as its decimal. */
  private static final int BINARY_ERROR_ULPS = 4;

  private MySqlNumbers() {}

  static ColumnMapping integer(int bits, boolean unsigned, ColumnMappings common) {
    if (unsigned && bits == Long.SIZE) {
      return common
          .decimal(0, 0)
          .withReadFunction(ReadFunction.decimal(MySqlIntegers.UNSIGNED_DIGITS, 0))
          .beforeStoring(MySqlNumbers::unsignedLong);
    }
    long max = -1L >>> (Long.SIZE - bits + (unsigned ? 0 : 1));
    return common.integer(unsigned ? 0 : -max - 1, max);
  }

  /**
   * A FLOAT is bound as the double of the same value, because the server reads a literal as a
   * double, and the digits of the largest float are above that float.
   */
  static ColumnMapping approximate(ColumnMetadata column, boolean wide, ColumnMappings common) {
    ColumnMapping mapping = common.approximate(wide);
    if (column.typeName().contains(",")) {
      mapping = mapping.beforeStoring(real -> scaled((Number) real, column.scale(), common));
    }
    return wide ? mapping : mapping.boundAs(real -> ((Number) real).doubleValue());
  }

  /** An event with no schema may also have 1900 for the year 0: see {@link MySqlIntegers}. */
  static ColumnMapping year(ColumnMappings common) {
    ColumnMapping mapping = common.integer(0, LAST_YEAR);
    ValueType whole = Numbers.integer(Long.MIN_VALUE, Long.MAX_VALUE);
    return mapping.withValues(
        source -> {
          boolean ofDebezium = DebeziumJson.of(source) != null;
          return whole.then(year -> year((Long) year, ofDebezium)).from(source);
        });
  }

  static ColumnMapping bit(int length, ColumnMappings common) {
    ValueType number = UnionValues.unwrapping(source -> bitsAsNumber(source, length));
    ColumnReader.Getter getter = MySqlNumbers::storedBits;
    if (length == 1) {
      return common
          .bool()
          .withGetter(getter)
          .withValues(
              source ->
                  ConnectType.logicalOf(source) == ConnectType.BITS
                      ? number.then(Scalars.BOOLEAN.from(null)).from(source)
                      : Scalars.BOOLEAN.from(source));
    }
    ColumnMapping mapping =
        length == Long.SIZE
            ? integer(length, true, common)
            : common.integer(0, -1L >>> (Long.SIZE - length));
    return new ColumnMapping(
        number.then(mapping.values().from(null)),
        number.then(mapping.keys().from(null)),
        mapping.readFunction(),
        getter,
        true,
        mapping.category());
  }

  /**
   * Debezium packs bits as a little-endian number, which JSON carries as base64. Text with a binary
   * digit for each of the column's bits is a bit string, as PostgreSQL prints it.
   */
  private static Coercion bitsAsNumber(@Nullable Schema source, int length) {
    boolean packed = ConnectType.logicalOf(source) == ConnectType.BITS;
    boolean mayBeBase64 = DebeziumJson.of(source) != null;
    Coercion number = Numbers.DECIMAL.from(mayBeBase64 ? null : source);
    return value -> {
      String text = value instanceof String given ? given : null;
      if (packed) {
        return littleEndian(Scalars.toBytes(value));
      } else if (text != null && isBitString(text, length, mayBeBase64)) {
        return new BigInteger(text, 2);
      }
      return text != null && mayBeBase64 && text.length() % 4 == 0
          ? littleEndian(Scalars.toBytes(text))
          : number.apply(value);
    };
  }

  private static boolean isBitString(String text, int length, boolean mayBeBase64) {
    boolean isPacked = mayBeBase64 && text.length() == (length + 23) / 24 * 4;
    return (text.length() == length || (text.startsWith("0") && !isPacked))
        && text.chars().allMatch(digit -> digit == '0' || digit == '1');
  }

  static BigInteger littleEndian(byte[] packed) {
    BitSet bits = BitSet.valueOf(packed);
    if (bits.length() > Long.SIZE) {
      throw new BadRecordException("the value has more than 64 bits");
    }
    return new BigInteger(Long.toUnsignedString(bits.isEmpty() ? 0 : bits.toLongArray()[0]));
  }

  private static @Nullable Object storedBits(ResultSet row, int index) throws SQLException {
    byte[] bytes = row.getBytes(index);
    return bytes == null ? null : new BigInteger(1, bytes);
  }

  private static long year(long year, boolean ofDebezium) {
    if (year == 0 || (ofDebezium && year == MySqlIntegers.YEAR_ZERO)) {
      return 0;
    } else if (year < FIRST_YEAR || year > LAST_YEAR) {
      throw new BadRecordException("the year is outside 1901 to 2155, and is not 0");
    }
    return year;
  }

  private static Object unsignedLong(Object value) {
    BigDecimal number = ((BigDecimal) value).stripTrailingZeros();
    if (number.scale() > 0
        || number.signum() < 0
        || number.toBigInteger().bitLength() > Long.SIZE) {
      throw new BadRecordException(
          "expected a whole number from 0 to 18446744073709551615"
              + (number.signum() < 0
                  ? ". Debezium sends the upper half of that range as negative numbers, unless its"
                      + " bigint.unsigned.handling.mode is precise"
                  : ""));
    }
    return number.setScale(0, RoundingMode.UNNECESSARY);
  }

  /** The server would round a FLOAT(M,D) or a DOUBLE(M,D) to D digits with no warning. */
  private static Object scaled(Number real, int scale, ColumnMappings common) {
    boolean exact = common.rounding() == RoundingMode.UNNECESSARY;
    double rounded =
        new BigDecimal(real.toString())
            .setScale(scale, exact ? RoundingMode.HALF_UP : common.rounding())
            .doubleValue();
    double ulp = real instanceof Float narrow ? Math.ulp(narrow) : Math.ulp(real.doubleValue());
    if (exact && Math.abs(rounded - real.doubleValue()) > BINARY_ERROR_ULPS * ulp) {
      throw new BadRecordException(
          ("the number would have to be rounded to scale " + scale)
              + ("; widen the column, or set " + Decimals.ROUNDING + "=half_up"));
    }
    return real instanceof Float ? (Object) (float) rounded : (Object) rounded;
  }
}
