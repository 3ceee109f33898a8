package io.tenon.connect.benchmarks.workload;

import java.net.URI;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.storage.Converter;

/** The converters that are compared. Each peer has its fastest settings. */
public enum ConverterCandidate {
  TENON_JSON("JSON", "Tenon", "io.tenon.connect.converters.JsonFormatConverter"),
  KAFKA_JSON("JSON", "Kafka", "org.apache.kafka.connect.json.JsonConverter"),
  TENON_AVRO("Avro", "Tenon", "io.tenon.connect.converters.AvroFormatConverter"),
  CONFLUENT_AVRO("Avro", "Confluent", "io.confluent.connect.avro.AvroConverter"),
  APICURIO_AVRO("Avro", "Apicurio", "io.apicurio.registry.utils.converter.AvroConverter"),
  TENON_PROTOBUF("Protobuf", "Tenon", "io.tenon.connect.converters.ProtobufFormatConverter"),
  DYNAMIC_MESSAGE("Protobuf", "DynamicMessage", "com.google.protobuf.DynamicMessage");

  public final String format;
  public final String label;
  public final String className;

  ConverterCandidate(String format, String label, String className) {
    this.format = format;
    this.label = label;
    this.className = className;
  }

  /** Returns Tenon's converter for the same format. */
  public ConverterCandidate tenonCounterpart() {
    return Stream.of(values()).filter(each -> each.format.equals(format)).findFirst().orElseThrow();
  }

  public Converter open(String registry, boolean reads) throws ReflectiveOperationException {
    Converter converter =
        this == DYNAMIC_MESSAGE
            ? new DynamicMessageConverter()
            : Class.forName(className).asSubclass(Converter.class).getConstructor().newInstance();
    converter.configure(options(registry, reads), false);
    return converter;
  }

  private Map<String, String> options(String registry, boolean reads) {
    return switch (this) {
      case TENON_JSON -> Map.of("schema", ShopOrder.DECLARATION);
      case KAFKA_JSON ->
          reads ? Map.of("schema.content", ShopOrder.SCHEMA) : Map.of("schemas.enable", "false");
      case DYNAMIC_MESSAGE -> Map.of();
      case TENON_AVRO, TENON_PROTOBUF -> Map.of("schema.registry.url", registry);
      case CONFLUENT_AVRO ->
          Map.of(
              "schema.registry.url",
              registry,
              "value.subject.name.strategy",
              "io.confluent.kafka.serializers.subject.TopicNameStrategy");
      case APICURIO_AVRO ->
          Map.of(
              "apicurio.registry.url", URI.create(registry).resolve("/apis/registry/v2").toString(),
              "apicurio.registry.auto-register", "true",
              "apicurio.registry.check-period-ms", "3600000",
              "apicurio.registry.headers.enabled", "false");
    };
  }
}
