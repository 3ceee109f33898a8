package io.tenon.connect.converters.registry;

import io.tenon.connect.core.failure.BadRecordException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Identifies a schema in a registry: by its GUID if that is not null, and otherwise by its number.
 */
public record SchemaId(int number, @Nullable UUID guid) {
  private static final byte NUMBER_MARK = 0;
  private static final byte GUID_MARK = 1;

  public static SchemaId of(int number) {
    return new SchemaId(number, null);
  }

  /** Reads the start of a message, or a header's value. */
  static SchemaId read(byte[] bytes, String holder) {
    if (bytes.length > 0 && bytes[0] != NUMBER_MARK && bytes[0] != GUID_MARK) {
      throw new BadRecordException(
          holder
              + " starts with byte 0x"
              + HexFormat.of().toHexDigits(bytes[0])
              + ", not the magic byte of a schema registry; check how the topic is written");
    }
    ByteBuffer in = ByteBuffer.wrap(bytes);
    try {
      return in.get() == NUMBER_MARK
          ? of(in.getInt())
          : new SchemaId(0, new UUID(in.getLong(), in.getLong()));
    } catch (BufferUnderflowException e) {
      throw new BadRecordException(holder + " ends before its schema's id does");
    }
  }

  /** With no registry, only the messages of the configured id can be read. */
  public void requireFixed(int fixedId) {
    if (!equals(of(fixedId))) {
      throw new BadRecordException(
          "the message's schema has " + this + ", which is not " + RegistryOptions.SCHEMA_ID);
    }
  }

  public int length() {
    return guid == null ? 1 + Integer.BYTES : 1 + 2 * Long.BYTES;
  }

  byte[] bytes() {
    ByteBuffer out = ByteBuffer.allocate(length());
    return guid == null
        ? out.put(NUMBER_MARK).putInt(number).array()
        : out.put(GUID_MARK)
            .putLong(guid.getMostSignificantBits())
            .putLong(guid.getLeastSignificantBits())
            .array();
  }

  @Override
  public String toString() {
    return guid == null ? "id " + number : "GUID " + guid;
  }
}
