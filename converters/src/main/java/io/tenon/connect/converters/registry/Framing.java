package io.tenon.connect.converters.registry;

import java.nio.ByteBuffer;
import java.util.UUID;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes a message's schema id, either as a prefix of the message or in a header of its
 * record.
 */
public final class Framing {
  private static final byte[] NO_PREFIX = {};

  private final String header;
  private final boolean readsHeader;
  private final boolean writesHeader;

  /**
   * A message's schema id, and the offset at which its body starts.
   *
   * @param header the value of the header that has the id, or null if the message has it
   */
  @SuppressWarnings("ArrayRecordComponent") // Frames are never compared.
  public record Frame(SchemaId id, int body, byte @Nullable [] header) {}

  /** A schema id, encoded once as a prefix and once as a header's value. */
  public static final class EncodedId {
    private final byte[] prefix;
    private final byte[] header;

    /** The header holds the GUID if the registry has given one, as with Confluent's serializers. */
    public EncodedId(int number, @Nullable UUID guid) {
      prefix = SchemaId.of(number).bytes();
      header = guid == null ? prefix : new SchemaId(0, guid).bytes();
    }

    private EncodedId(byte[] prefix, byte[] header) {
      this.prefix = prefix;
      this.header = header;
    }

    /** The id with bytes that follow it in either place, as Protobuf's message indexes do. */
    public EncodedId followedBy(byte[] suffix) {
      return new EncodedId(concat(prefix, suffix), concat(header, suffix));
    }

    private static byte[] concat(byte[] first, byte[] second) {
      return ByteBuffer.allocate(first.length + second.length).put(first).put(second).array();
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
      return new Frame(SchemaId.read(named.value(), "the header " + header), 0, named.value());
    }
    SchemaId id = SchemaId.read(message, "the message");
    return new Frame(id, id.length(), null);
  }

  /** Returns the message's prefix. If the id goes into a header instead, the prefix is empty. */
  public byte[] write(@Nullable Headers headers, EncodedId encodedId) {
    if (headers == null) {
      return encodedId.prefix;
    }
    // Readers prefer the header to the prefix, so a header copied from another topic must be
    // removed.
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
