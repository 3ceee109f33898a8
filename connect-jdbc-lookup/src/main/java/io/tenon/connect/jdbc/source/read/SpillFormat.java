package io.tenon.connect.jdbc.source.read;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The encoding of rows in a {@link SpillableRowBuffer}'s file: a count of values, and then a tag
 * and the bytes of each value. It covers the Connect values that a column is read as, and the times
 * that a position holds. The file never outlives its page, so the format needs no version.
 */
final class SpillFormat {
  private static final byte NULL = 0;
  private static final byte BOOLEAN = 1;
  private static final byte INT8 = 2;
  private static final byte INT16 = 3;
  private static final byte INT32 = 4;
  private static final byte INT64 = 5;
  private static final byte FLOAT32 = 6;
  private static final byte FLOAT64 = 7;
  private static final byte DECIMAL = 8;
  private static final byte STRING = 9;
  private static final byte BYTES = 10;
  private static final byte DATE = 11;
  private static final byte INSTANT = 12;
  private static final byte LOCAL_TIME = 13;
  private static final byte LIST = 14;

  /** {@link DataOutput#writeUTF} takes at most 65,535 bytes, and a character may need three. */
  private static final int CHARS_IN_A_PIECE = 65_535 / 3;

  private SpillFormat() {}

  static void writeRow(DataOutput out, @Nullable Object[] row) throws IOException {
    out.writeInt(row.length);
    for (Object value : row) {
      write(out, value);
    }
  }

  static @Nullable Object[] readRow(DataInput in) throws IOException {
    @Nullable Object[] row = new Object[in.readInt()];
    for (int i = 0; i < row.length; i++) {
      row[i] = read(in);
    }
    return row;
  }

  private static void write(DataOutput out, @Nullable Object value) throws IOException {
    if (value == null) {
      out.writeByte(NULL);
    } else if (value instanceof Number number) {
      writeNumber(out, number);
    } else if (value instanceof String text) {
      writeString(tag(out, STRING), text);
    } else if (value instanceof Boolean flag) {
      tag(out, BOOLEAN).writeBoolean(flag);
    } else if (value instanceof byte[] bytes) {
      writeBytes(tag(out, BYTES), bytes);
    } else if (value instanceof Date date) {
      tag(out, DATE).writeLong(date.toInstant().toEpochMilli());
    } else if (value instanceof Instant time) {
      writeInstant(tag(out, INSTANT), time);
    } else if (value instanceof LocalDateTime time) {
      writeInstant(tag(out, LOCAL_TIME), time.toInstant(ZoneOffset.UTC));
    } else if (value instanceof List<?> items) {
      writeRow(tag(out, LIST), items.toArray());
    } else {
      throw unsupported(value);
    }
  }

  private static void writeNumber(DataOutput out, Number number) throws IOException {
    if (number instanceof Long whole) {
      tag(out, INT64).writeLong(whole);
    } else if (number instanceof Integer whole) {
      tag(out, INT32).writeInt(whole);
    } else if (number instanceof Short whole) {
      tag(out, INT16).writeShort(whole);
    } else if (number instanceof Byte whole) {
      tag(out, INT8).writeByte(whole);
    } else if (number instanceof Double real) {
      tag(out, FLOAT64).writeDouble(real);
    } else if (number instanceof Float real) {
      tag(out, FLOAT32).writeFloat(real);
    } else if (number instanceof BigDecimal decimal) {
      writeBytes(tag(out, DECIMAL), decimal.unscaledValue().toByteArray());
      out.writeInt(decimal.scale());
    } else {
      throw unsupported(number);
    }
  }

  private static @Nullable Object read(DataInput in) throws IOException {
    return switch (in.readByte()) {
      case NULL -> null;
      case BOOLEAN -> Boolean.valueOf(in.readBoolean());
      case INT8 -> Byte.valueOf(in.readByte());
      case INT16 -> Short.valueOf(in.readShort());
      case INT32 -> Integer.valueOf(in.readInt());
      case INT64 -> Long.valueOf(in.readLong());
      case FLOAT32 -> Float.valueOf(in.readFloat());
      case FLOAT64 -> Double.valueOf(in.readDouble());
      case DECIMAL -> new BigDecimal(new BigInteger(readBytes(in)), in.readInt());
      case STRING -> readString(in);
      case BYTES -> readBytes(in);
      case DATE -> Date.from(Instant.ofEpochMilli(in.readLong()));
      case INSTANT -> Instant.ofEpochSecond(in.readLong(), in.readInt());
      case LOCAL_TIME -> LocalDateTime.ofEpochSecond(in.readLong(), in.readInt(), ZoneOffset.UTC);
      case LIST -> Collections.unmodifiableList(Arrays.asList(readRow(in)));
      default -> throw new IOException("the file is damaged");
    };
  }

  private static DataOutput tag(DataOutput out, byte tag) throws IOException {
    out.writeByte(tag);
    return out;
  }

  private static void writeInstant(DataOutput out, Instant time) throws IOException {
    out.writeLong(time.getEpochSecond());
    out.writeInt(time.getNano());
  }

  /** Uses modified UTF-8, because standard UTF-8 would replace an unpaired surrogate. */
  private static void writeString(DataOutput out, String text) throws IOException {
    out.writeInt(text.length());
    for (int start = 0; start < text.length(); start += CHARS_IN_A_PIECE) {
      out.writeUTF(text.substring(start, Math.min(text.length(), start + CHARS_IN_A_PIECE)));
    }
  }

  private static String readString(DataInput in) throws IOException {
    int length = in.readInt();
    StringBuilder text = new StringBuilder(length);
    while (text.length() < length) {
      text.append(in.readUTF());
    }
    return text.toString();
  }

  private static void writeBytes(DataOutput out, byte[] bytes) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  private static byte[] readBytes(DataInput in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return bytes;
  }

  private static IllegalArgumentException unsupported(Object value) {
    return new IllegalArgumentException("cannot spill a value of " + value.getClass());
  }
}
