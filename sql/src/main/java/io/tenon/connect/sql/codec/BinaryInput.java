package io.tenon.connect.sql.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.util.Arrays;

/** Reads what a {@link BinaryOutput} has written. */
public final class BinaryInput {
  private static final byte[] NONE = {};

  private final byte[] bytes;
  private int position;

  public BinaryInput(byte[] bytes) {
    this(bytes, 0);
  }

  public BinaryInput(byte[] bytes, int position) {
    this.bytes = bytes;
    this.position = position;
  }

  public int position() {
    return position;
  }

  public boolean hasRemaining() {
    return position < bytes.length;
  }

  public int readByte() {
    return Byte.toUnsignedInt(bytes[position++]);
  }

  public long readLong() {
    int length = readByte() - BinaryOutput.ZERO;
    return length < 0 ? readLowBytes(-1, ~length) : readLowBytes(0, length);
  }

  public int readInt() {
    return Math.toIntExact(readLong());
  }

  public double readDouble() {
    long bits = readLowBytes(0, Long.BYTES);
    return Double.longBitsToDouble(bits < 0 ? bits ^ Long.MIN_VALUE : ~bits);
  }

  public BigInteger readBigInteger() {
    return new BigInteger(readRaw(Math.abs(readInt())));
  }

  public byte[] readTerminated() {
    int length = 0;
    for (int i = position; bytes[i] != 0 || bytes[i + 1] != 0; i += bytes[i] == 0 ? 2 : 1) {
      length++;
    }
    byte[] value = new byte[length];
    for (int i = 0; i < length; i++) {
      value[i] = bytes[position];
      position += value[i] == 0 ? 2 : 1;
    }
    position += 2;
    return value;
  }

  /** Reads terminated bytes as UTF-8. Text rarely holds a zero, and then needs no copy. */
  public String readText() {
    int end = position;
    while (bytes[end] != 0) {
      end++;
    }
    if (bytes[end + 1] != 0) {
      return new String(readTerminated(), UTF_8);
    }
    String text = new String(bytes, position, end - position, UTF_8);
    position = end + 2;
    return text;
  }

  public byte[] readSized() {
    int length = readInt();
    return length == 0 ? NONE : readRaw(length);
  }

  private byte[] readRaw(int length) {
    position += length;
    return Arrays.copyOfRange(bytes, position - length, position);
  }

  private long readLowBytes(long highBytes, int length) {
    long value = highBytes;
    for (int i = 0; i < length; i++) {
      value = value << Byte.SIZE | readByte();
    }
    return value;
  }
}
