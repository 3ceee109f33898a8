package io.tenon.connect.sql.state;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a key, for hashing and sorting. With many keys, most of the time goes on fetching
 * objects from memory. So the first bytes are held in two fields, which is all that a short key
 * needs, and a map's value extends this class in order to be its own key.
 */
public class BinaryKey implements Comparable<BinaryKey> {
  private static final int GOLDEN_RATIO = 0x9E3779B1;

  private final byte[] bytes;
  private final long head;
  private final long next;
  private final int length;
  private final int hash;

  public BinaryKey(byte[] bytes) {
    this.bytes = bytes;
    length = bytes.length;
    head = longAt(0);
    next = longAt(Long.BYTES);
    // Arrays.hashCode multiplies by only 31, which gives many small numbers the same hash.
    int sum = 0;
    for (byte each : bytes) {
      sum = (sum + each) * GOLDEN_RATIO;
    }
    hash = sum;
  }

  protected BinaryKey(BinaryKey other) {
    bytes = other.bytes;
    head = other.head;
    next = other.next;
    length = other.length;
    hash = other.hash;
  }

  public final byte[] bytes() {
    return bytes;
  }

  @Override
  public final int compareTo(BinaryKey other) {
    if (head != other.head) {
      return Long.compareUnsigned(head, other.head);
    }
    return next == other.next
        ? Arrays.compareUnsigned(bytes, other.bytes)
        : Long.compareUnsigned(next, other.next);
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof BinaryKey key
        && head == key.head
        && next == key.next
        && length == key.length
        && (length <= 2 * Long.BYTES || Arrays.equals(bytes, key.bytes));
  }

  @Override
  public final int hashCode() {
    return hash;
  }

  private long longAt(int start) {
    int end = Math.min(length, start + Long.BYTES);
    long value = 0;
    for (int i = start; i < end; i++) {
      value |= Byte.toUnsignedLong(bytes[i]) << (Byte.SIZE * (start + Long.BYTES - 1 - i));
    }
    return value;
  }
}
