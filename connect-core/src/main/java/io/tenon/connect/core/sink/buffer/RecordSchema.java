package io.tenon.connect.core.sink.buffer;

import io.tenon.connect.core.record.KafkaEnvelope;
import io.tenon.connect.core.value.DebeziumJson;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The names and schemas of the fields of a key or a row. Records with the same fields share an
 * instance.
 */
public final class RecordSchema {
  /** The schema of a null. */
  public static final RecordSchema NONE = new RecordSchema(List.of(), List.of());

  /** A record's topic, partition and offset, whose names the options give. */
  public static final RecordSchema COORDINATES =
      new RecordSchema(
          List.of(), List.of(Schema.STRING_SCHEMA, Schema.INT32_SCHEMA, Schema.INT64_SCHEMA));

  public final List<String> names;
  public final List<@Nullable Schema> schemas;

  /** The bytes that the names add to a record in JSON. */
  final int nameBytes;

  private @Nullable RecordSchema ofDebezium;

  RecordSchema(List<String> names, List<@Nullable Schema> schemas) {
    this.names = names;
    this.schemas = schemas;
    this.nameBytes = names.stream().mapToInt(name -> name.length() + 4).sum();
  }

  static RecordSchema of(Schema struct) {
    List<@Nullable Schema> schemas = new ArrayList<>();
    struct.fields().forEach(field -> schemas.add(field.schema()));
    return new RecordSchema(struct.fields().stream().map(Field::name).toList(), schemas);
  }

  /** A key that is one value, with no name. */
  static RecordSchema ofSingleValue(@Nullable Schema schema) {
    return new RecordSchema(List.of(), Collections.singletonList(schema));
  }

  /** The same fields, where each that has no schema is known to come from Debezium. */
  RecordSchema fromDebezium(DebeziumJson form) {
    if (names.isEmpty()) {
      return this;
    } else if (ofDebezium == null) {
      ofDebezium =
          schemas.get(0) == null
              ? new RecordSchema(names, Collections.nCopies(names.size(), form.schema()))
              : this;
    }
    return ofDebezium;
  }

  /**
   * Whether one of {@link #schemas} gives the field's type, and is not just the marker of a
   * schemaless change event.
   */
  public static boolean isTyped(@Nullable Schema schema) {
    return schema != null && DebeziumJson.of(schema) == null;
  }

  /** Whether these are the two fields of Kafka's envelope, read as a map. */
  public boolean hasEnvelopeNames() {
    return names.size() == 2
        && names.containsAll(List.of(KafkaEnvelope.SCHEMA, KafkaEnvelope.PAYLOAD))
        && !isTyped(schemas.get(0));
  }

  public boolean isSingleValue() {
    return names.isEmpty() && schemas.size() == 1;
  }
}
