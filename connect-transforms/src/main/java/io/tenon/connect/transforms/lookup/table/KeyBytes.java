package io.tenon.connect.transforms.lookup.table;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Encodes tuples as the keys of a store. It has no rule of equality of its own: a join key's parts
 * are the canonical forms that {@link io.tenon.connect.core.value.Keys} gives.
 */
public final class KeyBytes {
  private KeyBytes() {}

  /**
   * Encodes the first {@code count} parts. Each part ends with a zero byte, and its own bytes 0 and
   * 1 are escaped. So no key is a prefix of another key with as many parts, and keys sort as their
   * parts do.
   */
  public static byte[] join(Object[] parts, int count) {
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

  /** Encodes a number so that the unsigned order of the bytes is the order of the numbers. */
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
}
