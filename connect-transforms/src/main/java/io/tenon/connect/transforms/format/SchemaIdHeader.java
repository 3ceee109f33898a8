package io.tenon.connect.transforms.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.record.Records;
import io.tenon.connect.core.value.Scalars;
import java.nio.ByteBuffer;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.header.Header;
import org.jspecify.annotations.Nullable;

/** The header in which a registry's serializer may name the schema of a key or of a value. */
record SchemaIdHeader(String name) {
  /** The lengths of a magic byte with a number, and of one with a GUID. */
  private static final int NUMBER_LENGTH = 5;

  private static final int GUID_LENGTH = 17;

  /** The header as a converter takes it, or null if the record has none. */
  @Nullable Headers of(ConnectRecord<?> record) {
    Header header = record.headers().lastWithName(name);
    return header == null || header.value() == null
        ? null
        : new RecordHeaders().add(name, bytes(header.value()));
  }

  /** A copy of the record without the header, or the record itself if it has none. */
  <R extends ConnectRecord<R>> R removedFrom(R record) {
    return record.headers().lastWithName(name) == null
        ? record
        : Records.withHeaders(record, record.headers().duplicate().remove(name));
  }

  /** A worker's default converter reads a header as text, which keeps only some ids whole. */
  private byte[] bytes(Object value) {
    if (value instanceof byte[] || value instanceof ByteBuffer) {
      return Scalars.toBytes(value);
    }
    byte[] bytes =
        value instanceof String text && text.indexOf('\uFFFD') < 0
            ? text.getBytes(UTF_8)
            : new byte[0];
    if (bytes.length != NUMBER_LENGTH && bytes.length != GUID_LENGTH) {
      throw new MisconfigurationException(
          ("the header " + name + " has been read as text, which has lost the schema's id; set the")
              + " connector's"
              + " header.converter=org.apache.kafka.connect.converters.ByteArrayConverter");
    }
    return bytes;
  }
}
