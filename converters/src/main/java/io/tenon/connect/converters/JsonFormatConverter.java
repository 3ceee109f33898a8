package io.tenon.connect.converters;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.converters.data.DataOptions;
import io.tenon.connect.converters.data.RowAdapter;
import io.tenon.connect.converters.json.JsonFormat;
import io.tenon.connect.converters.registry.RegistryOptions;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.time.Clock;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/**
 * JSON: by a declared schema or with none, in Kafka's envelope, or framed for a schema registry.
 */
public final class JsonFormatConverter extends FormatConverter {
  private @Nullable RowAdapter rows;
  private @Nullable JsonFormat messages;

  public JsonFormatConverter() {
    super("json");
  }

  @Override
  void define(ConfigDef definition) {
    OptionGroup group = new OptionGroup(definition, "JSON");
    DataOptions.define(
        group,
        "A type or a list of columns, in ksqlDB's notation. Without it, JSON is read by its"
            + " registered schema, or with no registry as maps and lists.");
    JsonFormat.define(group);
    RegistryOptions.define(definition);
  }

  @Override
  void setUp(AbstractConfig config, boolean isKey) {
    DataOptions data = DataOptions.of(config, isKey, name -> name, JsonFormat.nulls(config));
    rows = new RowAdapter(data);
    messages = new JsonFormat(config, isKey, rows.messageSchema(), data, Clock.SYSTEM);
  }

  @Override
  public @Nullable Schema registeredSchema(String topic) {
    return requireNonNull(messages).registeredSchema(topic);
  }

  @Override
  SchemaAndValue read(String topic, @Nullable Headers headers, byte[] message) {
    // Kafka's JsonConverter also reads an empty message as a tombstone.
    return message.length == 0
        ? SchemaAndValue.NULL
        : requireNonNull(rows).fromMessage(requireNonNull(messages).read(topic, headers, message));
  }

  @Override
  byte @Nullable [] write(
      String topic, @Nullable Headers headers, @Nullable Schema schema, @Nullable Object value) {
    SchemaAndValue content =
        value == null ? SchemaAndValue.NULL : requireNonNull(rows).toMessage(schema, value);
    return content.value() == null
        ? null
        : requireNonNull(messages).write(topic, headers, content.schema(), content.value());
  }
}
