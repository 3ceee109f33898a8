package io.tenon.connect.sql.codec;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigInteger;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing array of bytes. What is written to it sorts, as unsigned bytes, in order of value. */
public final class BinaryOutput {
  /** The first byte of a number is this, plus or minus the count of the bytes that follow. */
  static final int ZERO = 0x80;

  /** Within bytes and text, this follows a zero that is not their end. */
  static final int ESCAPE = 0xFF;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
  private static final int INITIAL_SIZE = 64;
  private static final int LARGEST_KEPT_SIZE = 1 << 18;

  private byte[] bytes = new byte[INITIAL_SIZE];
  private int size;

  public int size() {
    return size;
  }

  /** Empties the output. It gives up an array that one large value has made it grow. */
  public BinaryOutput reset() {
    size = 0;
    if (bytes.length > LARGEST_KEPT_SIZE) {
      bytes = new byte[INITIAL_SIZE];
    }
    return this;
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(bytes, size);
  }

  public BinaryOutput writeByte(int value) {
    reserve(1);
    bytes[size++] = (byte) value;
    return this;
  }

  /** Writes a number in one to nine bytes. */
  public BinaryOutput writeLong(long value) {
    int length =
        (Long.SIZE + 7 - Long.numberOfLeadingZeros(value < 0 ? ~value : value)) / Byte.SIZE;
    reserve(1 + Long.BYTES);
    bytes[size] = (byte) (value < 0 ? ZERO - 1 - length : ZERO + length);
    LONGS.set(bytes, size + 1, value << (Long.SIZE - Byte.SIZE * length));
    size += 1 + length;
    return this;
  }

  /** Writes eight bytes. NaN sorts last. */
  public BinaryOutput writeDouble(double value) {
    long bits = Double.doubleToLongBits(value);
    reserve(Long.BYTES);
    LONGS.set(bytes, size, bits < 0 ? ~bits : bits ^ Long.MIN_VALUE);
    size += Long.BYTES;
    return this;
  }

  public BinaryOutput writeBigInteger(BigInteger value) {
    byte[] digits = value.toByteArray();
    return writeLong(value.signum() < 0 ? -digits.length : digits.length).writeRaw(digits);
  }

  /** Writes bytes and then two zeros, so that a prefix sorts before what extends it. */
  public BinaryOutput writeTerminated(byte[] value) {
    reserve(2 * value.length + 2);
    for (byte each : value) {
      bytes[size++] = each;
      if (each == 0) {
        bytes[size++] = (byte) ESCAPE;
      }
    }
    bytes[size++] = 0;
    bytes[size++] = 0;
    return this;
  }

  /** Writes a length and then the bytes. Unlike the other forms, this one does not keep order. */
  public BinaryOutput writeSized(byte[] value) {
    return writeLong(value.length).writeRaw(value);
  }

  public BinaryOutput writeRaw(byte[] value) {
    reserve(value.length);
    System.arraycopy(value, 0, bytes, size, value.length);
    size += value.length;
    return this;
  }

  private void reserve(int more) {
    if (size + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(size + more, 2 * bytes.length));
    }
  }
}
