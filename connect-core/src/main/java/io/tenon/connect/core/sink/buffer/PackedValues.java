package io.tenon.connect.core.sink.buffer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tenon.connect.core.value.Numbers;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record's field values, packed in one array. A backlog keeps a hundred thousand records alive,
 * and copying a dozen boxed values for each would cost the garbage collector more than the write
 * costs the database. Whole numbers are read back as {@link Long}, and all other values as equal
 * objects.
 */
public final class PackedValues {
  private static final byte NULL = 0;
  private static final byte FALSE = 1;
  private static final byte TRUE = 2;
  private static final byte INT = 3;
  private static final byte LONG = 4;
  private static final byte DOUBLE = 5;
  private static final byte ASCII = 6;
  private static final byte REFERENCE = 7;
  private static final int MAX_ASCII = 255;
  private static final Object[] NO_REFERENCES = {};

  private PackedValues() {}

  /** Packs one record after another. */
  static final class Writer {
    private final List<Object> references = new ArrayList<>();
    private ByteBuffer bytes = ByteBuffer.allocate(1024);

    void reset() {
      bytes.clear();
      references.clear();
    }

    void add(@Nullable Object value) {
      if (bytes.remaining() < 2 + MAX_ASCII) {
        bytes = ByteBuffer.allocate(2 * bytes.capacity()).put(bytes.flip());
      }
      if (value == null) {
        bytes.put(NULL);
      } else if (Numbers.isWhole(value)) {
        addWhole(((Number) value).longValue());
      } else if (value instanceof Double number) {
        bytes.put(DOUBLE).putDouble(number);
      } else if (value instanceof Boolean flag) {
        bytes.put(flag ? TRUE : FALSE);
      } else if (!(value instanceof String text && addAscii(text))) {
        bytes.put(REFERENCE);
        references.add(value);
      }
    }

    byte[] bytes() {
      return Arrays.copyOf(bytes.array(), bytes.position());
    }

    /** The values that are large, nested or rare, which stay as they are. */
    Object[] references() {
      return references.toArray(NO_REFERENCES);
    }

    private void addWhole(long number) {
      if (number == (int) number) {
        bytes.put(INT).putInt((int) number);
      } else {
        bytes.put(LONG).putLong(number);
      }
    }

    private boolean addAscii(String text) {
      if (text.length() > MAX_ASCII) {
        return false;
      }
      byte[] array = bytes.array();
      int start = bytes.position() + 2;
      for (int i = 0; i < text.length(); i++) {
        char c = text.charAt(i);
        if (c > Byte.MAX_VALUE) {
          return false;
        }
        array[start + i] = (byte) c;
      }
      bytes.put(ASCII).put((byte) text.length()).position(start + text.length());
      return true;
    }
  }

  /** Gives one record's values back in the order in which they were added. */
  public static final class Reader {
    private final ByteBuffer bytes;
    private final Object[] references;
    private int nextReference;

    Reader(byte[] bytes, Object[] references) {
      this.bytes = ByteBuffer.wrap(bytes);
      this.references = references;
    }

    public @Nullable Object next() {
      return switch (bytes.get()) {
        case NULL -> null;
        case FALSE -> false;
        case TRUE -> true;
        case INT -> Long.valueOf(bytes.getInt());
        case LONG -> Long.valueOf(bytes.getLong());
        case DOUBLE -> Double.valueOf(bytes.getDouble());
        case ASCII -> nextAscii();
        default -> references[nextReference++];
      };
    }

    private String nextAscii() {
      int length = Byte.toUnsignedInt(bytes.get());
      int start = bytes.position();
      bytes.position(start + length);
      return new String(bytes.array(), start, length, ISO_8859_1);
    }
  }
}
