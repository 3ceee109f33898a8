package io.tenon.connect.converters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.failure.TaskFailure;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.kafka.SchemaRegistry;
import java.util.Date;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.storage.Converter;
import org.assertj.core.api.AbstractThrowableAssert;

/**
 * Converters from {@code name=value} options, and Connect data in forms that are easy to compare.
 */
final class Fixtures {
  static final String TOPIC = "orders";

  private static final AtomicInteger TOPICS = new AtomicInteger();
  private static final LocalStack STACK = new LocalStack();

  private Fixtures() {}

  /** The one registry of all tests. */
  static SchemaRegistry registry() {
    return STACK.registry();
  }

  /** A topic whose subjects no other test has. */
  static String topic() {
    return "topic" + TOPICS.incrementAndGet();
  }

  static Converter kafka(String... options) {
    return configured(new KafkaFormatConverter(), false, options);
  }

  static Converter json(String... options) {
    return configured(new JsonFormatConverter(), false, options);
  }

  static Converter avro(String... options) {
    return configured(new AvroFormatConverter(), false, options);
  }

  static Converter protobuf(String... options) {
    return configured(new ProtobufFormatConverter(), false, options);
  }

  /** The Avro converter, with the registry. */
  static Converter registered(String... options) {
    return avro(
        Stream.concat(Stream.of("schema.registry.url=" + registry().url()), Stream.of(options))
            .toArray(String[]::new));
  }

  static Converter configured(Converter converter, boolean isKey, String... options) {
    Map<String, String> config = new HashMap<>();
    for (String option : options) {
      String[] parts = option.split("=", 2);
      config.put(parts[0], parts[1]);
    }
    converter.configure(config, isKey);
    return converter;
  }

  static SchemaAndValue readJson(Converter converter, String text) {
    return converter.toConnectData(TOPIC, text.getBytes(UTF_8));
  }

  static String writeJson(Converter converter, Schema schema, Object value) {
    return new String(converter.fromConnectData(TOPIC, schema, value), UTF_8);
  }

  static byte[] bytes(String hex) {
    return HexFormat.of().parseHex(hex.replace(" ", ""));
  }

  static String hex(byte[] bytes) {
    return HexFormat.of().formatHex(bytes);
  }

  /** A message in Confluent's wire format. */
  static byte[] framed(int id, String bodyHex) {
    return bytes("00" + HexFormat.of().toHexDigits(id) + bodyHex);
  }

  /** A Struct of a name, a schema and a value for each field. */
  static Struct struct(String name, Object... fields) {
    SchemaBuilder schema = SchemaBuilder.struct().name(name);
    for (int i = 0; i < fields.length; i += 3) {
      schema.field((String) fields[i], ((Schema) fields[i + 1]).schema());
    }
    Struct struct = new Struct(schema.build());
    for (int i = 0; i < fields.length; i += 3) {
      struct.put((String) fields[i], fields[i + 2]);
    }
    return struct;
  }

  /** Structs as maps with their explicit nulls, bytes as hex, and dates as instants. */
  static Object plain(Object value) {
    Map<Object, Object> map = new LinkedHashMap<>();
    if (value instanceof SchemaAndValue data) {
      return plain(data.value());
    } else if (value instanceof Struct struct) {
      struct
          .schema()
          .fields()
          .forEach(field -> map.put(field.name(), plain(struct.getWithoutDefault(field.name()))));
      return map;
    } else if (value instanceof Map<?, ?> entries) {
      entries.forEach((key, each) -> map.put(plain(key), plain(each)));
      return map;
    } else if (value instanceof List<?> list) {
      return list.stream().map(Fixtures::plain).toList();
    } else if (value instanceof byte[] bytes) {
      return "0x" + hex(bytes);
    }
    return value instanceof Date date ? date.toInstant() : value;
  }

  static String text(Object value) {
    return String.valueOf(plain(value));
  }

  /** The record's own fault, which Connect may send to the dead-letter queue. */
  static AbstractThrowableAssert<?, ?> assertBad(Runnable conversion, String... parts) {
    return assertThatThrownBy(conversion::run)
        .isInstanceOf(DataException.class)
        .hasMessageContainingAll(parts);
  }

  /** A failure that no error tolerance can skip. */
  static AbstractThrowableAssert<?, ?> assertFatal(Runnable conversion, String... parts) {
    return assertThatThrownBy(conversion::run)
        .isInstanceOf(TaskFailure.class)
        .hasMessageContainingAll(parts);
  }

  /** An Avro record, from fields in JSON with single quotes. */
  static String record(String name, String... fields) {
    return ("{'type':'record','name':'" + name + "','fields':[" + String.join(",", fields) + "]}")
        .replace('\'', '"');
  }

  /** A field of an Avro record. Its type may be followed by its other properties. */
  static String field(String name, String type) {
    return "{'name':'" + name + "','type':" + type + "}";
  }
}
