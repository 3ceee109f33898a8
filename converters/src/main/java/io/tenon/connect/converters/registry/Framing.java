package io.tenon.connect.converters.registry;

import java.util.UUID;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Where a message names its schema: in a prefix, or in a header of its record. */
public final class Framing {
  private static final byte[] NO_PREFIX = {};

  private final String header;
  private final boolean readsHeader;
  private final boolean writesHeader;

  /** A message's schema, and where its body starts. */
  public record Frame(SchemaId id, int body) {}

  /** A schema's id in the forms that a writer needs. */
  public static final class EncodedId {
    private final byte[] prefix;
    private final byte[] header;

    /** A registry that has GUIDs gets them in headers, as from Confluent's serializers. */
    public EncodedId(int number, @Nullable UUID guid) {
      prefix = SchemaId.of(number).bytes();
      header = guid == null ? prefix : new SchemaId(0, guid).bytes();
    }
  }

  Framing(boolean isKey, boolean readsHeader, boolean writesHeader) {
    header = isKey ? "__key_schema_id" : "__value_schema_id";
    this.readsHeader = readsHeader;
    this.writesHeader = writesHeader;
  }

  public Frame read(@Nullable Headers headers, byte[] message) {
    Header named = headers == null || !readsHeader ? null : headers.lastHeader(header);
    if (named != null && named.value() != null) {
      return new Frame(SchemaId.read(named.value(), "the header " + header), 0);
    }
    SchemaId id = SchemaId.read(message, "the message");
    return new Frame(id, id.length());
  }

  /** Puts the label in a header and gives no bytes, or gives it as the message's prefix. */
  public byte[] write(@Nullable Headers headers, EncodedId encodedId) {
    if (headers == null) {
      return encodedId.prefix;
    }
    // A header that came through from another topic would win over the prefix.
    if (headers.lastHeader(header) != null) {
      headers.remove(header);
    }
    if (!writesHeader) {
      return encodedId.prefix;
    }
    headers.add(header, encodedId.header);
    return NO_PREFIX;
  }
}
