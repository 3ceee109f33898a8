package io.tenon.connect.transforms.lookup.table;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Puts the canonical forms of {@link io.tenon.connect.core.value.Keys} together as a store's keys.
 */
public final class KeyBytes {
  private KeyBytes() {}

  /**
   * Each part ends with a zero byte, and has its own zeros and ones escaped. So no key starts
   * another of as many parts, and keys sort as their parts do.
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
}
