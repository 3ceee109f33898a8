package io.tenon.connect.core.offset;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.notation.FineTimeSchemas;
import io.tenon.connect.core.record.SchemaPlans;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.sink.SinkRecord;

/**
 * Gives fingerprints to the parts of a key that are serialized beside its values: its schema, or
 * else the names of its fields. They are committed, so they are the same in every JVM. For use by
 * one thread.
 */
final class KeyFormats {
  static final int NONE = 0;

  /**
   * A time with more digits changes the schema that a converter gives, but not the key's format.
   */
  private final SchemaPlans<Integer> ofSchemas =
      new SchemaPlans<>(schema -> notNone(describe(FineTimeSchemas.inMillis(schema)).hashCode()));

  /**
   * What a partition's task tells the others about its keys.
   *
   * @param format the fingerprint of the keys that the partition has come to
   * @param former the fingerprint that it had before
   * @param stoppedAt if the partition is written up to a record whose key has a newer format, that
   *     record's timestamp. Otherwise -1
   */
  record KeyFormatState(int format, int former, long stoppedAt) {
    static final KeyFormatState UNKNOWN = new KeyFormatState(NONE, NONE, -1);
    static final String PATTERN = "-?\\d+,-?\\d+,-?\\d+";

    static KeyFormatState parse(String text) {
      String[] parts = text.split(",", -1);
      return new KeyFormatState(
          Integer.parseInt(parts[0]), Integer.parseInt(parts[1]), Long.parseLong(parts[2]));
    }

    String text() {
      return format + "," + former + "," + stoppedAt;
    }
  }

  int of(SinkRecord record) {
    if (record.key() == null) {
      return NONE;
    } else if (record.keySchema() != null) {
      return ofSchemas.get(record.keySchema());
    }
    return record.key() instanceof Map<?, ?> fields ? notNone(fields.keySet().hashCode()) : NONE;
  }

  /** Other producers may mix kinds of key in a topic, with no key moving. */
  static boolean isOfSourceTable(SinkRecord record) {
    Schema schema = record.keySchema();
    return (schema != null && String.valueOf(schema.name()).endsWith(".Key"))
        || Envelope.isChangeEvent(record.value());
  }

  private static String describe(Schema struct) {
    return struct.type() == Schema.Type.STRUCT
        ? struct.fields().stream()
            .map(field -> field.name() + " " + describeType(field.schema()))
            .collect(joining(", ", describeType(struct) + " (", ")"))
        : describeType(struct);
  }

  private static String describeType(Schema schema) {
    return String.join(
        " ",
        schema.type().name(),
        String.valueOf(schema.name()),
        String.valueOf(schema.isOptional()),
        String.valueOf(schema.defaultValue() != null),
        String.valueOf(schema.parameters() == null ? 0 : schema.parameters().hashCode()));
  }

  private static int notNone(int hash) {
    return hash == NONE ? 1 : hash;
  }
}
