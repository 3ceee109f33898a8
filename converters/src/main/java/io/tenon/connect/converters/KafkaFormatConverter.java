package io.tenon.connect.converters;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.config.OptionGroup;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/** A single field in the bytes of Kafka's own serializers, as ksqlDB's KAFKA format. */
public final class KafkaFormatConverter extends FormatConverter {
  private @Nullable KafkaFormat field;

  public KafkaFormatConverter() {
    super("kafka");
  }

  @Override
  void define(ConfigDef definition) {
    KafkaFormat.define(new OptionGroup(definition, "KAFKA"));
  }

  @Override
  void setUp(AbstractConfig config, boolean isKey) {
    field = KafkaFormat.of(config, isKey);
  }

  @Override
  public @Nullable Schema registeredSchema(String topic) {
    return null;
  }

  @Override
  SchemaAndValue read(String topic, @Nullable Headers headers, byte[] message) {
    return requireNonNull(field).read(message);
  }

  @Override
  byte @Nullable [] write(
      String topic, @Nullable Headers headers, @Nullable Schema schema, @Nullable Object value) {
    return value == null ? null : requireNonNull(field).write(schema, value);
  }
}
