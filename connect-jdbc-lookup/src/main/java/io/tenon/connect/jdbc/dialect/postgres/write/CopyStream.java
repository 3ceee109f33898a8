package io.tenon.connect.jdbc.dialect.postgres.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.core.store.LazyRows;
import io.tenon.connect.jdbc.dialect.postgres.catalog.PostgresTable;
import io.tenon.connect.jdbc.dialect.postgres.type.TypeFamily;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/**
 * Sends rows in the binary format of COPY. Each chunk is sent as it fills, so the server works
 * while later rows are encoded.
 */
final class CopyStream {
  private static final byte[] SIGNATURE = {'P', 'G', 'C', 'O', 'P', 'Y', '\n', -1, '\r', '\n', 0};
  private static final int CHUNK = 64 * 1024;
  private static final short NEGATIVE = 0x4000;
  private static final short NAN = (short) 0xC000;
  private static final short INFINITY = (short) 0xD000;
  private static final short MINUS_INFINITY = (short) 0xF000;

  /** Enough bytes for any fixed-size value and its length prefix. */
  private static final int FIXED_FIELD = 24;

  private final ByteBuffer chunk = ByteBuffer.allocate(CHUNK);
  private final CopyIn copy;

  private interface Encoder {
    void write(Object value) throws SQLException;
  }

  private CopyStream(CopyIn copy) {
    this.copy = copy;
  }

  /**
   * Copies the given columns of each row.
   *
   * @param into a table's name, optionally followed by a list of its columns
   */
  static void send(
      Connection connection, String into, PostgresTable table, int[] columns, LazyRows rows)
      throws SQLException {
    CopyIn copy =
        connection
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyIn("COPY " + into + " FROM STDIN (FORMAT binary)");
    try {
      new CopyStream(copy).write(table, columns, rows);
    } catch (RuntimeException | Error e) {
      // A COPY that is left open would hold the driver's lock on the connection forever.
      copy.cancelCopy();
      throw e;
    }
    copy.endCopy();
  }

  private void write(PostgresTable table, int[] columns, LazyRows rows) throws SQLException {
    Encoder[] encoders =
        IntStream.of(columns)
            .mapToObj(column -> encoder(table.types().get(column).family()))
            .toArray(Encoder[]::new);
    chunk.put(SIGNATURE).putInt(0).putInt(0);
    for (@Nullable Object[] row : rows) {
      reserve(Short.BYTES).putShort((short) columns.length);
      for (int i = 0; i < columns.length; i++) {
        Object value = row[columns[i]];
        reserve(FIXED_FIELD);
        if (value == null) {
          chunk.putInt(-1);
        } else {
          encoders[i].write(value);
        }
      }
    }
    reserve(Short.BYTES).putShort((short) -1);
    flush();
  }

  private Encoder encoder(TypeFamily family) {
    return switch (family) {
      case BOOL -> value -> chunk.putInt(1).put((byte) ((Boolean) value ? 1 : 0));
      case INT2 -> value -> chunk.putInt(2).putShort(((Long) value).shortValue());
      case INT4 -> value -> chunk.putInt(4).putInt(((Long) value).intValue());
      case DATE -> value -> chunk.putInt(4).putInt((Integer) value);
      case INT8, TIME, TIMESTAMP, TIMESTAMPTZ -> value -> chunk.putInt(8).putLong((Long) value);
      case FLOAT4 -> value -> chunk.putInt(4).putFloat((Float) value);
      case FLOAT8 -> value -> chunk.putInt(8).putDouble((Double) value);
      case NUMERIC -> this::writeNumeric;
      case TEXT, JSON, TEXT_FORM -> value -> writeBytes(((String) value).getBytes(UTF_8));
      // The first byte is the format's version.
      case JSONB -> value -> writeBytes(("\1" + value).getBytes(UTF_8));
      case BYTEA -> value -> writeBytes((byte[]) value);
      case UUID ->
          value ->
              chunk
                  .putInt(16)
                  .putLong(((UUID) value).getMostSignificantBits())
                  .putLong(((UUID) value).getLeastSignificantBits());
    };
  }

  private void writeBytes(byte[] bytes) throws SQLException {
    chunk.putInt(bytes.length);
    if (bytes.length <= CHUNK) {
      reserve(bytes.length).put(bytes);
    } else {
      flush();
      copy.writeToCopy(bytes, 0, bytes.length);
    }
  }

  /**
   * The format is the number of base-10,000 digits, the exponent of the first digit, the sign, the
   * scale, and then the digits.
   */
  private void writeNumeric(Object value) throws SQLException {
    if (value instanceof Double special) {
      short sign = special.isNaN() ? NAN : special > 0 ? INFINITY : MINUS_INFINITY;
      chunk.putInt(8).putShort((short) 0).putShort((short) 0).putShort(sign).putShort((short) 0);
      return;
    }
    BigDecimal number = (BigDecimal) value;
    int padding = Math.floorMod(-number.scale(), 4);
    String decimals = number.unscaledValue().abs() + "0".repeat(padding);
    int digits = (decimals.length() + 3) / 4;
    reserve(FIXED_FIELD + 2 * digits)
        .putInt(8 + 2 * digits)
        .putShort((short) digits)
        .putShort((short) (digits - 1 - (number.scale() + padding) / 4))
        .putShort(number.signum() < 0 ? NEGATIVE : 0)
        .putShort((short) Math.max(0, number.scale()));
    for (int end = decimals.length() - 4 * (digits - 1); end <= decimals.length(); end += 4) {
      chunk.putShort((short) Integer.parseInt(decimals, Math.max(0, end - 4), end, 10));
    }
  }

  private ByteBuffer reserve(int bytes) throws SQLException {
    if (chunk.remaining() < bytes) {
      flush();
    }
    return chunk;
  }

  private void flush() throws SQLException {
    copy.writeToCopy(chunk.array(), 0, chunk.position());
    chunk.clear();
  }
}
