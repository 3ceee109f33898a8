package io.tenon.connect.core.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.failure.BadRecordException;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * The single definition of equality for SQL, joins and the keys of merged rows. A value is first
 * coerced to the declared type that it is compared with, if there is one. Two values are then equal
 * exactly when their canonical forms are equal.
 *
 * <p>The canonical form of a number is its plain digits without trailing fractional zeros, so 42,
 * 42.0 and the text "42" have the same form. The form of a time is its ISO-8601 text in UTC. The
 * form of an array is built from its elements, and the form of a row or a map from its members in
 * sorted order. Topic tables store these bytes, so any change needs a new version of that format.
 */
public final class Keys {
  private static final Object NULL = new Object();
  private static final Temporals UTC = Temporals.UTC_MILLIS;

  // These markers cannot be confused with text, because neither byte occurs in UTF-8.
  private static final byte ARRAY = (byte) 0xFE;
  private static final byte ROW = (byte) 0xFF;
  private static final int NULL_LENGTH = -1;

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

  /** Encodes text, nested values, and values that are compared with no declared type. */
  private static final ValueType UNTYPED =
      given -> {
        Schema source = DebeziumJson.of(given) == null ? given : null;
        Coercion number = NUMBER.from(source);
        Coercion text = Scalars.TEXT.from(source);
        boolean plain =
            ConnectType.logicalOf(source) == null
                || ConnectType.of(requireNonNull(source)).sqlType() == SqlType.DECIMAL;
        return value -> {
          if (plain && (value instanceof byte[] || value instanceof ByteBuffer)) {
            return Scalars.toBytes(value);
          } else if (plain && Json.isNested(value)) {
            return ConnectType.logicalOf(source) == null
                ? nested(source, value, 0)
                : number.apply(value);
          }
          return plain && value instanceof Number ? number.apply(value) : utf8(text.apply(value));
        };
      };

  private Keys() {}

  /**
   * Gives the canonical {@code byte[]} of a value that is compared with a column of this schema.
   */
  public static ValueType encoding(@Nullable Schema column) {
    return encoding(column, UTC);
  }

  /** Like {@link #encoding(Schema)}, with the unit of bare numbers taken from {@code times}. */
  public static ValueType encoding(@Nullable Schema column, Temporals times) {
    return switch (column == null ? SqlType.TEXT : ConnectType.of(column).sqlType()) {
      case SMALLINT, INTEGER, BIGINT, REAL, DOUBLE, DECIMAL -> NUMBER;
      case BYTES -> Scalars.BYTES;
      case BOOLEAN -> Scalars.BOOLEAN.then(Keys::utf8);
      case UUID -> Scalars.UUID.then(Keys::utf8);
      case DATE -> times.date().then(Keys::utf8);
      case TIME -> times.time().then(Keys::utf8);
      case TIMESTAMP, TIMESTAMP_WITH_ZONE -> times.instant().then(Keys::utf8);
      default -> UnionValues.unwrapping(UNTYPED);
    };
  }

  /**
   * Returns the canonical form of a value in its own type. It plans the encoding on each call, so
   * use it only where no plan can be cached.
   */
  public static byte[] encode(@Nullable Schema schema, Object value) {
    return (byte[]) encoding(schema).from(schema).apply(value);
  }

  /**
   * Returns an object that represents a key in a hash map, and is cheaper than the key's encoding.
   * The key's parts must already be coerced to their columns. Two such objects are then equal
   * exactly when the keys are equal.
   */
  public static Object identity(@Nullable Object[] row, int[] columns) {
    if (columns.length == 1) {
      return byValue(row[columns[0]]);
    }
    Object[] parts = new Object[columns.length];
    for (int i = 0; i < parts.length; i++) {
      parts[i] = byValue(row[columns[i]]);
    }
    return Arrays.asList(parts);
  }

  /** Like {@link #identity(Object[], int[])}, for an array that holds only the key's parts. */
  public static Object identity(Object[] key) {
    return key.length == 1 ? byValue(key[0]) : Stream.of(key).map(Keys::byValue).toList();
  }

  private static Object byValue(@Nullable Object value) {
    if (value instanceof Long || value instanceof String) {
      return value;
    } else if (value instanceof BigDecimal number) {
      return number.stripTrailingZeros();
    } else if (value instanceof Double || value instanceof Float) {
      // Adding zero makes -0.0 equal to 0.0.
      return ((Number) value).doubleValue() + 0.0;
    } else if (value instanceof List<?> elements) {
      return elements.stream().map(Keys::byValue).toList();
    }
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : requireNonNullElse(value, NULL);
  }

  private static byte[] nested(@Nullable Schema schema, Object value, int depth) {
    if (depth > Json.MAX_DEPTH) {
      throw new BadRecordException("the value is nested more than " + Json.MAX_DEPTH + " deep");
    }
    Schema members = Rows.memberSchema(schema);
    List<byte[]> parts = new ArrayList<>();
    if (value instanceof Collection<?> elements) {
      elements.forEach(element -> parts.add(member(members, element, depth)));
      return concat(new byte[] {ARRAY}, parts);
    } else if (value instanceof Struct struct) {
      for (Field field : struct.schema().fields()) {
        byte[] member = member(field.schema(), Rows.get(struct, field), depth);
        parts.add(concat(member(null, field.name(), depth), List.of(member)));
      }
    } else {
      Schema names = members == null ? null : requireNonNull(schema).keySchema();
      ((Map<?, ?>) value)
          .forEach(
              (name, member) ->
                  parts.add(
                      concat(member(names, name, depth), List.of(member(members, member, depth)))));
    }
    parts.sort(Arrays::compareUnsigned);
    return concat(new byte[] {ROW}, parts);
  }

  /** Returns the member's length followed by its canonical form. */
  private static byte[] member(@Nullable Schema schema, @Nullable Object value, int depth) {
    if (value == null) {
      return ByteBuffer.allocate(Integer.BYTES).putInt(NULL_LENGTH).array();
    }
    byte[] form =
        Json.isNested(value) && ConnectType.logicalOf(schema) == null
            ? nested(schema, value, depth + 1)
            : encode(schema, value);
    return ByteBuffer.allocate(Integer.BYTES + form.length).putInt(form.length).put(form).array();
  }

  private static byte[] concat(byte[] first, List<byte[]> others) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    all.writeBytes(first);
    others.forEach(all::writeBytes);
    return all.toByteArray();
  }

  private static Object utf8(Object value) {
    return value.toString().getBytes(UTF_8);
  }
}
