package io.tenon.connect.transforms.lookup.table;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.transforms.format.Format;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * A table's record as its original bytes, which are more compact than a Struct and need no stored
 * schema.
 *
 * @param indexKey the join key under which the index lists the row, or empty
 * @param keyId the header that names the key's registered schema, or empty
 * @param valueId the header that names the value's registered schema, or empty
 * @param origin the record's partition and timestamp, for {@link MovedKeys}
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record StoredRow(
    byte[] indexKey, byte[] key, byte[] value, byte[] keyId, byte[] valueId, byte[] origin) {
  static final byte[] EMPTY = {};

  static StoredRow of(ConsumerRecord<byte[], byte[]> record) {
    return new StoredRow(
        EMPTY,
        record.key(),
        requireNonNullElse(record.value(), EMPTY),
        header(record, Format.KEY_SCHEMA_HEADER),
        header(record, Format.VALUE_SCHEMA_HEADER),
        MovedKeys.origin(record));
  }

  static StoredRow read(byte[] stored) {
    ByteBuffer in = ByteBuffer.wrap(stored);
    return new StoredRow(part(in), part(in), part(in), part(in), part(in), part(in));
  }

  StoredRow indexedUnder(byte[] joinKey) {
    return new StoredRow(joinKey, key, value, keyId, valueId, origin);
  }

  /**
   * Writes each part after its length. A length under 255 is one byte, and any other is the byte
   * 255 followed by four bytes.
   */
  byte[] bytes() {
    List<byte[]> parts = List.of(indexKey, key, value, keyId, valueId, origin);
    int length = 0;
    for (byte[] part : parts) {
      length += part.length + (part.length < 255 ? 1 : 1 + Integer.BYTES);
    }
    ByteBuffer out = ByteBuffer.allocate(length);
    for (byte[] part : parts) {
      out.put((byte) Math.min(part.length, 255));
      (part.length < 255 ? out : out.putInt(part.length)).put(part);
    }
    return out.array();
  }

  @Nullable Headers headers() {
    if (keyId.length + valueId.length == 0) {
      return null;
    }
    Headers headers = new RecordHeaders();
    if (keyId.length > 0) {
      headers.add(Format.KEY_SCHEMA_HEADER, keyId);
    }
    return valueId.length > 0 ? headers.add(Format.VALUE_SCHEMA_HEADER, valueId) : headers;
  }

  private static byte[] header(ConsumerRecord<?, ?> record, String name) {
    Header header = record.headers().lastHeader(name);
    return header == null || header.value() == null ? EMPTY : header.value();
  }

  private static byte[] part(ByteBuffer in) {
    int length = Byte.toUnsignedInt(in.get());
    byte[] part = length == 0 ? EMPTY : new byte[length < 255 ? length : in.getInt()];
    in.get(part);
    return part;
  }
}
