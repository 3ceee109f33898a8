package io.tenon.connect.sql.state;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The bytes of a key, as a key of a hash map. It is comparable so that collisions stay cheap. */
public final class BinaryKey implements Comparable<BinaryKey> {
  private static final int GOLDEN_RATIO = 0x9E3779B1;

  private final byte[] bytes;
  private final int hash;

  public BinaryKey(byte[] bytes) {
    this.bytes = bytes;
    // Arrays.hashCode multiplies by only 31, which gives many small numbers the same hash.
    int sum = 0;
    for (byte each : bytes) {
      sum = (sum + each) * GOLDEN_RATIO;
    }
    hash = sum;
  }

  public byte[] bytes() {
    return bytes;
  }

  @Override
  public int compareTo(BinaryKey other) {
    return Arrays.compareUnsigned(bytes, other.bytes);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof BinaryKey key && Arrays.equals(bytes, key.bytes);
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
