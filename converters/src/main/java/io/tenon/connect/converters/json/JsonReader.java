package io.tenon.connect.converters.json;

import io.tenon.connect.converters.data.AllocationLimit;
import io.tenon.connect.converters.data.SchemaProjector;
import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.record.KafkaEnvelope;
import io.tenon.connect.core.value.DebeziumJson;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/**
 * Reads JSON messages with a declared schema, with the schema in their envelope, or without a
 * schema. Not thread-safe.
 */
final class JsonReader {
  private final @Nullable EnvelopeReader envelopes;

  private final @Nullable Schema schema;
  private final JsonValueReader reader;
  private final JsonReadPlans.Settings settings;
  private final AllocationLimit allocations;
  private final MessageParser parser;

  JsonReader(
      JsonOptions options, @Nullable Schema declared, SchemaProjector.Rules rules, int cacheSize) {
    allocations = new AllocationLimit();
    parser = new MessageParser();
    Schema content = options.content();
    JsonReadPlans.Settings kafkaSettings =
        JsonReadPlans.Settings.ofKafka(rules.refusesUnknown(), options.nulls(), allocations);
    boolean detectsEnvelope = options.detectsEnvelope() && !describesEnvelope(declared);
    envelopes =
        (options.envelope() || detectsEnvelope) && content == null
            ? new EnvelopeReader(options.envelope(), kafkaSettings, cacheSize)
            : null;
    schema = content == null ? declared : content;
    settings =
        content != null || declared == null
            ? kafkaSettings
            : new JsonReadPlans.Settings(
                rules.scalars(),
                describesChangeEvent(declared) ? DebeziumJson.UNKNOWN.schema() : null,
                false,
                options.decimals() == JsonOptions.DecimalFormat.BASE64,
                rules.refusesUnknown(),
                options.nulls(),
                allocations,
                JsonReadPlans.Planner.NONE);
    reader = schema == null ? SchemalessReader::read : JsonReadPlans.forMessage(schema, settings);
  }

  private JsonReader(JsonReader original, Schema schema, JsonReadPlans.Planner planner) {
    this.schema = schema;
    envelopes = original.envelopes;
    allocations = original.allocations;
    parser = original.parser;
    settings = original.settings.with(planner);
    reader = JsonReadPlans.forMessage(schema, settings);
  }

  /** Returns a reader with the same options and another schema. */
  JsonReader readingAs(Schema other, JsonReadPlans.Planner planner) {
    return new JsonReader(this, other, planner);
  }

  AllocationLimit allocations() {
    return allocations;
  }

  /** Reads the text that starts at {@code from}. */
  SchemaAndValue read(byte[] message, int from) {
    allocations.start(message.length);
    SchemaAndValue payload = envelopes == null ? null : envelopes.read(message, from);
    if (payload != null) {
      return payload;
    }
    Object value = parser.read(message, from, message.length, reader);
    return value == null ? SchemaAndValue.NULL : new SchemaAndValue(schema, value);
  }

  /**
   * Returns whether the declared schema can hold Kafka's envelope itself. The user may then want
   * the envelope, so it is not unwrapped.
   */
  private static boolean describesEnvelope(@Nullable Schema declared) {
    return declared != null
        && (declared.type() == Schema.Type.STRING
            || declared.type() == Schema.Type.MAP
            || hasField(declared, KafkaEnvelope.PAYLOAD));
  }

  private static boolean describesChangeEvent(Schema declared) {
    return declared.type() == Schema.Type.STRUCT
        && Envelope.fitsColumns(declared.fields().stream().map(Field::name).toList());
  }

  private static boolean hasField(Schema schema, String name) {
    return schema.type() == Schema.Type.STRUCT
        && schema.fields().stream().anyMatch(field -> field.name().equalsIgnoreCase(name));
  }
}
