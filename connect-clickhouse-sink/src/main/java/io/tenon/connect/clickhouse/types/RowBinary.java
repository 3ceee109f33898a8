package io.tenon.connect.clickhouse.types;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.zip.Checksum;

/** A growing buffer of values in ClickHouse's RowBinary, whose numbers are little-endian. */
public final class RowBinary {
  private static final int MAX_RESERVED = 32 << 20;

  private ByteBuffer bytes = ByteBuffer.allocate(4096).order(ByteOrder.LITTLE_ENDIAN);

  /** The bytes written so far. The result shares this buffer's array. */
  public ByteBuffer contents() {
    return bytes.duplicate().flip();
  }

  /** A copy of the bytes written so far. */
  public byte[] toArray() {
    return Arrays.copyOf(bytes.array(), bytes.position());
  }

  public void clear() {
    bytes.clear();
  }

  /** How many bytes have been written. */
  public int size() {
    return bytes.position();
  }

  /** Adds the bytes from position {@code start} on to the checksum. */
  public void addTo(Checksum checksum, int start) {
    checksum.update(bytes.array(), start, bytes.position() - start);
  }

  /** Makes room for this many times the bytes written so far, up to a limit. */
  public void reserve(double times) {
    ensureCapacity((int) Math.min(MAX_RESERVED, times * bytes.position()));
  }

  public void flag(boolean set) {
    ensureCapacity(1).put(set ? (byte) 1 : 0);
  }

  public void length(int length) {
    ByteBuffer out = ensureCapacity(5);
    int rest = length;
    for (; rest > 0x7f; rest >>>= 7) {
      out.put((byte) (rest | 0x80));
    }
    out.put((byte) rest);
  }

  public void text(String text) {
    lengthPrefixed(text.getBytes(UTF_8));
  }

  public void lengthPrefixed(byte[] value) {
    length(value.length);
    fixed(value);
  }

  void fixed(byte[] value) {
    ensureCapacity(value.length).put(value);
  }

  /**
   * Writes a two's complement integer of {@code width} bytes. The caller has checked that the value
   * fits.
   */
  public void integer(long value, int width) {
    ByteBuffer out = ensureCapacity(Math.max(width, Long.BYTES));
    int start = out.position();
    out.putLong(value);
    for (int filled = Long.BYTES; filled < width; filled += Long.BYTES) {
      out.putLong(value >> (Long.SIZE - 1));
    }
    out.position(start + width);
  }

  void integer(BigInteger value, int width) {
    for (int filled = 0; filled < width; filled += Long.BYTES) {
      integer(value.shiftRight(Byte.SIZE * filled).longValue(), Long.BYTES);
    }
  }

  private ByteBuffer ensureCapacity(int wanted) {
    if (bytes.remaining() < wanted) {
      int size =
          Math.max(
              Math.addExact(bytes.position(), wanted),
              (int) Math.min(1L << 30, 2L * bytes.capacity()));
      bytes = ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN).put(bytes.flip());
    }
    return bytes;
  }
}
