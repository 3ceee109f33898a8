package io.tenon.connect.core.value;

import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes coerced values fit to be the key of a hash map. */
public final class Keys {
  private static final Object NULL = new Object();

  private Keys() {}

  /** A value that equals another key's just when their parts are equal by value. */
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

  /** As {@link #identity(Object[], int[])}, of a key that stands alone. */
  public static Object identity(Object[] key) {
    return key.length == 1 ? byValue(key[0]) : Stream.of(key).map(Keys::byValue).toList();
  }

  private static Object byValue(@Nullable Object value) {
    if (value instanceof BigDecimal number) {
      return number.stripTrailingZeros();
    }
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : requireNonNullElse(value, NULL);
  }
}
