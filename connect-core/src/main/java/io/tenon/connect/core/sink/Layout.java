package io.tenon.connect.core.sink;

import io.tenon.connect.core.value.DebeziumJson;
import io.tenon.connect.core.value.KafkaEnvelope;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** The names and schemas of a key's or a row's fields. Records of one form share an instance. */
final class Layout {
  /** The layout of a null. */
  static final Layout NONE = new Layout(List.of(), List.of());

  /** A record's topic, partition and offset, whose names the options give. */
  static final Layout COORDINATES =
      new Layout(
          List.of(), List.of(Schema.STRING_SCHEMA, Schema.INT32_SCHEMA, Schema.INT64_SCHEMA));

  final List<String> names;
  final List<@Nullable Schema> schemas;

  /** What the names add to a record as JSON. */
  final int nameBytes;

  private @Nullable Layout ofDebezium;

  Layout(List<String> names, List<@Nullable Schema> schemas) {
    this.names = names;
    this.schemas = schemas;
    this.nameBytes = names.stream().mapToInt(name -> name.length() + 4).sum();
  }

  static Layout of(Schema struct) {
    List<@Nullable Schema> schemas = new ArrayList<>();
    struct.fields().forEach(field -> schemas.add(field.schema()));
    return new Layout(struct.fields().stream().map(Field::name).toList(), schemas);
  }

  /** A key that is one value, with no name. */
  static Layout ofSingleValue(@Nullable Schema schema) {
    return new Layout(List.of(), Collections.singletonList(schema));
  }

  /** The same fields, where each that has no schema is known to come from Debezium. */
  Layout fromDebezium(DebeziumJson form) {
    if (names.isEmpty()) {
      return this;
    } else if (ofDebezium == null) {
      ofDebezium =
          schemas.get(0) == null
              ? new Layout(names, Collections.nCopies(names.size(), form.schema()))
              : this;
    }
    return ofDebezium;
  }

  /** Whether a field's schema, as a layout has it, tells the field's type. */
  static boolean isTyped(@Nullable Schema schema) {
    return schema != null && DebeziumJson.of(schema) == null;
  }

  /** Whether these are the two fields of Kafka's envelope, read as a map. */
  boolean hasEnvelopeNames() {
    return names.size() == 2
        && names.containsAll(List.of(KafkaEnvelope.SCHEMA, KafkaEnvelope.PAYLOAD))
        && !isTyped(schemas.get(0));
  }

  boolean isSingleValue() {
    return names.isEmpty() && schemas.size() == 1;
  }
}
