package io.tenon.connect.converters;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.converters.data.DataOptions;
import io.tenon.connect.converters.data.FieldMatcher;
import io.tenon.connect.converters.data.RowAdapter;
import io.tenon.connect.converters.protobuf.read.ProtobufReader;
import io.tenon.connect.converters.protobuf.schema.ProtobufOptions;
import io.tenon.connect.converters.protobuf.schema.ProtobufSchemaSource;
import io.tenon.connect.converters.protobuf.write.ProtobufWriter;
import io.tenon.connect.converters.registry.RegistryOptions;
import io.tenon.connect.converters.registry.Subjects;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.time.Clock;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/** Protobuf: in Confluent's wire format with a schema registry, or by a fixed schema with none. */
public final class ProtobufFormatConverter extends FormatConverter {
  private @Nullable RowAdapter rows;
  private @Nullable ProtobufReader reader;
  private @Nullable ProtobufWriter writer;

  public ProtobufFormatConverter() {
    super("protobuf");
  }

  @Override
  void define(ConfigDef definition) {
    OptionGroup group = new OptionGroup(definition, "Protobuf");
    DataOptions.define(
        group,
        "A type or a list of columns, in ksqlDB's notation. Messages are read as it, and values are"
            + " fitted to it.");
    ProtobufOptions.define(group);
    RegistryOptions.define(definition);
  }

  @Override
  public @Nullable Schema registeredSchema(String topic) {
    return requireNonNull(reader).registeredSchema(topic);
  }

  @Override
  void setUp(AbstractConfig config, boolean isKey) {
    Subjects subjects = RegistryOptions.subjects(config, isKey, Clock.SYSTEM);
    ProtobufOptions options = ProtobufOptions.of(config, subjects != null);
    DataOptions data = DataOptions.of(config, isKey, FieldMatcher::scrub, options.nulls());
    rows = new RowAdapter(data);
    ProtobufSchemaSource schemas =
        new ProtobufSchemaSource(
            options,
            data,
            rows.messageSchema(),
            subjects,
            RegistryOptions.framing(config, isKey),
            config.getInt(RegistryOptions.SCHEMA_ID),
            RegistryOptions.cacheSize(config),
            Clock.SYSTEM);
    reader = new ProtobufReader(schemas);
    writer = new ProtobufWriter(schemas);
  }

  @Override
  SchemaAndValue read(String topic, @Nullable Headers headers, byte[] message) {
    return requireNonNull(rows).fromMessage(requireNonNull(reader).read(topic, headers, message));
  }

  @Override
  byte @Nullable [] write(
      String topic, @Nullable Headers headers, @Nullable Schema schema, @Nullable Object value) {
    SchemaAndValue content =
        value == null ? SchemaAndValue.NULL : requireNonNull(rows).toMessage(schema, value);
    return content.value() == null
        ? null
        : requireNonNull(writer).write(topic, headers, content.schema(), content.value());
  }
}
