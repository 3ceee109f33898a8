package io.tenon.connect.converters.data;

import java.io.OutputStream;
import java.util.Arrays;

/** A reusable buffer for the bytes of one message at a time. */
public final class MessageBuffer extends OutputStream {
  private static final int USUAL_SIZE = 1024;
  private static final int LARGEST_KEPT = 1 << 20;

  private byte[] bytes = new byte[USUAL_SIZE];
  private int size;

  /** Starts a message with {@code prefix}, and discards any bytes that a failed message left. */
  public void start(byte[] prefix) {
    size = 0;
    write(prefix, 0, prefix.length);
  }

  public byte[] finish() {
    byte[] message = Arrays.copyOf(bytes, size);
    if (bytes.length > LARGEST_KEPT) {
      bytes = new byte[USUAL_SIZE];
    }
    return message;
  }

  @Override
  public void write(int value) {
    reserve(1);
    bytes[size++] = (byte) value;
  }

  @Override
  public void write(byte[] source, int offset, int length) {
    reserve(length);
    System.arraycopy(source, offset, bytes, size, length);
    size += length;
  }

  private void reserve(int length) {
    if (length > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, Math.addExact(size, length)));
    }
  }
}
