package io.tenon.connect.transforms.lookup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.LogicalType;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.SqlType;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.core.value.ValueType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Keys as bytes that are the same just when the values are equal: 42, 42.0 and "42" are. */
final class KeyBytes {
  private static final Temporals UTC = Temporals.UTC_MILLIS;

  private static final ValueType NUMBER =
      source -> {
        Coercion decimal = Numbers.DECIMAL.from(source);
        return value -> {
          Object number = Numbers.isWhole(value) ? value : decimal.apply(value);
          return utf8(
              number instanceof BigDecimal exact
                  ? exact.stripTrailingZeros().toPlainString()
                  : number);
        };
      };

  /** For text, and for a column with no schema. */
  private static final ValueType AS_IT_IS =
      source -> {
        Coercion number = NUMBER.from(source);
        Coercion text = Scalars.TEXT.from(source);
        boolean plain =
            LogicalType.of(source) == null || SqlType.of(requireNonNull(source)) == SqlType.DECIMAL;
        return value -> {
          if (plain && (value instanceof byte[] || value instanceof ByteBuffer)) {
            return Scalars.toBytes(value);
          }
          return plain && value instanceof Number ? number.apply(value) : utf8(text.apply(value));
        };
      };

  private KeyBytes() {}

  /** Gives the {@code byte[]} of a value that is compared with a column of this schema. */
  static ValueType typeOf(@Nullable Schema column) {
    return switch (column == null ? SqlType.TEXT : SqlType.of(column)) {
      case SMALLINT, INTEGER, BIGINT, REAL, DOUBLE, DECIMAL -> NUMBER;
      case BYTES -> Scalars.BYTES;
      case BOOLEAN -> Scalars.BOOLEAN.then(KeyBytes::utf8);
      case UUID -> Scalars.UUID.then(KeyBytes::utf8);
      case DATE -> UTC.date().then(KeyBytes::utf8);
      case TIME -> UTC.time().then(KeyBytes::utf8);
      case TIMESTAMP, TIMESTAMP_WITH_ZONE -> UTC.instant().then(KeyBytes::utf8);
      default -> AS_IT_IS;
    };
  }

  /**
   * Each part ends with a zero byte, and has its own zeros and ones escaped. So no key starts
   * another of as many parts, and keys sort as their parts do.
   */
  static byte[] join(Object[] parts, int count) {
    int length = count;
    for (int i = 0; i < count; i++) {
      for (byte next : (byte[]) parts[i]) {
        length += next == 0 || next == 1 ? 2 : 1;
      }
    }
    byte[] key = new byte[length];
    int at = 0;
    for (int i = 0; i < count; i++, at++) {
      for (byte next : (byte[]) parts[i]) {
        boolean escaped = next == 0 || next == 1;
        if (escaped) {
          key[at++] = 1;
        }
        key[at++] = (byte) (escaped ? next + 1 : next);
      }
    }
    return key;
  }

  /** A whole number in bytes that sort as the numbers do. */
  static byte[] sortable(long number) {
    return ByteBuffer.allocate(Long.BYTES).putLong(number ^ Long.MIN_VALUE).array();
  }

  static byte[] concat(byte first, byte[] second, byte[] third) {
    return ByteBuffer.allocate(1 + second.length + third.length)
        .put(first)
        .put(second)
        .put(third)
        .array();
  }

  static boolean startsWith(byte[] key, byte[] prefix) {
    return key.length >= prefix.length
        && Arrays.equals(key, 0, prefix.length, prefix, 0, prefix.length);
  }

  private static Object utf8(Object value) {
    return value.toString().getBytes(UTF_8);
  }
}
