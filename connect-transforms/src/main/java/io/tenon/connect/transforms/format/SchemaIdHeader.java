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
  /** The header's length for a magic byte and a numeric ID. */
  private static final int NUMBER_LENGTH = 5;

  /** The header's length for a magic byte and a GUID. */
  private static final int GUID_LENGTH = 17;

  /** Returns the header in the form that a converter takes, or null if the record has none. */
  @Nullable Headers of(ConnectRecord<?> record) {
    Header header = record.headers().lastWithName(name);
    return header == null || header.value() == null
        ? null
        : new RecordHeaders().add(name, bytes(header.value()));
  }

  /** Returns a copy of the record without the header, or the record itself if it has none. */
  <R extends ConnectRecord<R>> R removedFrom(R record) {
    return record.headers().lastWithName(name) == null
        ? record
        : Records.withHeaders(record, record.headers().duplicate().remove(name));
  }

  /**
   * Recovers the header's bytes. A worker's default header converter reads them as text, which
   * corrupts some IDs.
   */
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
