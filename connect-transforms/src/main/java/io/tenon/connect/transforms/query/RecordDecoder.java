package io.tenon.connect.transforms.query;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.format.MessageFormat;
import io.tenon.connect.core.record.RecordPosition;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.transforms.format.Format;
import io.tenon.connect.transforms.format.FormatReader;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.source.SourceRecord;

/** Converts consumed records to Connect records. Only the source's thread uses it. */
final class RecordDecoder {
  private static final Coercion TEXT = Scalars.TEXT.from(null);

  private final StreamOptions options;
  private final FormatReader keys;
  private final FormatReader values;

  /**
   * The headers that name the schemas of the consumed bytes. They are dropped, since they would
   * mislead a reader of the output.
   */
  private final Set<String> staleHeaders = new HashSet<>();

  RecordDecoder(StreamOptions options) {
    this.options = options;
    keys = options.keys().reader();
    values = options.values().reader();
    Stream.of(options.keys(), options.values())
        .filter(format -> format.name() != MessageFormat.KAFKA)
        .forEach(
            format ->
                staleHeaders.add(
                    format.isKey() ? Format.KEY_SCHEMA_HEADER : Format.VALUE_SCHEMA_HEADER));
  }

  /** Throws {@link BadRecordException}. */
  SourceRecord decode(ConsumerRecord<byte[], byte[]> record, TopicPartition origin) {
    ConnectHeaders headers = new ConnectHeaders();
    for (Header header : record.headers()) {
      if (!staleHeaders.contains(header.key())) {
        headers.add(header.key(), header(header, origin, record.offset()));
      }
    }
    return new QueryRecord(
        origin,
        record.offset(),
        record.topic(),
        record.partition(),
        keys.read(record.topic(), record.headers(), record.key()),
        values.read(record.topic(), record.headers(), record.value()),
        record.timestamp() < 0 ? null : record.timestamp(),
        headers);
  }

  /**
   * A header is passed on as text where possible, because the worker's default header converter
   * writes text unchanged, but writes bytes as Base64.
   */
  private SchemaAndValue header(Header header, TopicPartition origin, long offset) {
    if (options.binaryHeaders() || header.value() == null) {
      return new SchemaAndValue(Schema.OPTIONAL_BYTES_SCHEMA, header.value());
    }
    try {
      return new SchemaAndValue(Schema.STRING_SCHEMA, TEXT.apply(header.value()));
    } catch (BadRecordException e) {
      throw new MisconfigurationException(
          RecordPosition.of(origin, offset)
              + ": the header "
              + Names.quote(header.key())
              + " is not text; set the connector's"
              + " header.converter=org.apache.kafka.connect.converters.ByteArrayConverter");
    }
  }
}
