package io.tenon.connect.converters;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.converters.avro.read.AvroReader;
import io.tenon.connect.converters.avro.schema.AvroOptions;
import io.tenon.connect.converters.avro.schema.AvroSchemaSource;
import io.tenon.connect.converters.avro.write.AvroWriter;
import io.tenon.connect.converters.data.DataOptions;
import io.tenon.connect.converters.data.RowAdapter;
import io.tenon.connect.converters.registry.RegistryOptions;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.time.Clock;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/** Avro: in Confluent's wire format with a schema registry, or by a fixed schema with none. */
public final class AvroFormatConverter extends FormatConverter {
  private final Clock clock;
  private @Nullable RowAdapter rows;
  private @Nullable AvroReader reader;
  private @Nullable AvroWriter writer;

  public AvroFormatConverter() {
    this(Clock.SYSTEM);
  }

  AvroFormatConverter(Clock clock) {
    super("avro");
    this.clock = clock;
  }

  @Override
  void define(ConfigDef definition) {
    OptionGroup group = new OptionGroup(definition, "Avro");
    DataOptions.define(
        group,
        "A type or a list of columns, in ksqlDB's notation. Messages are read as it, and values are"
            + " fitted to it.");
    AvroOptions.define(group);
    RegistryOptions.define(definition);
  }

  @Override
  void setUp(AbstractConfig config, boolean isKey) {
    AvroOptions options = AvroOptions.of(config);
    DataOptions data = DataOptions.of(config, isKey, options::normalizeName, options.nulls());
    rows = new RowAdapter(data);
    AvroSchemaSource schemas =
        new AvroSchemaSource(
            options,
            data,
            rows.messageSchema(),
            RegistryOptions.subjects(config, isKey, clock),
            RegistryOptions.framing(config, isKey),
            config.getInt(RegistryOptions.SCHEMA_ID),
            RegistryOptions.cacheSize(config),
            clock);
    reader = new AvroReader(schemas);
    writer = new AvroWriter(schemas);
  }

  @Override
  public @Nullable Schema registeredSchema(String topic) {
    return requireNonNull(reader).registeredSchema(topic);
  }

  @Override
  SchemaAndValue read(String topic, @Nullable Headers headers, byte[] message) {
    return requireNonNull(rows).fromMessage(requireNonNull(reader).read(topic, headers, message));
  }

  @Override
  byte @Nullable [] write(
      String topic, @Nullable Headers headers, @Nullable Schema schema, @Nullable Object value) {
    if (value == null && schema != null && !schema.isOptional()) {
      throw new BadRecordException(
          "the value is null and its schema is not optional; a tombstone has no schema, or an"
              + " optional one");
    }
    SchemaAndValue content =
        value == null ? SchemaAndValue.NULL : requireNonNull(rows).toMessage(schema, value);
    return content.value() == null
        ? null
        : requireNonNull(writer).write(topic, headers, content.schema(), content.value());
  }
}
