package io.tenon.connect.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.sink.SinkRecord;

/** Keys and values for tests, as Kafka's JsonConverter reads them. Quotes may be single. */
final class Data {
  private static final JsonConverter PLAIN = converter(false);
  private static final JsonConverter WITH_SCHEMA = converter(true);

  private Data() {}

  /** Reads JSON text with no schema, and takes anything else as it is. */
  static SchemaAndValue of(Object data) {
    if (data instanceof String json) {
      return PLAIN.toConnectData("t", json.replace('\'', '"').getBytes(UTF_8));
    } else if (data instanceof SchemaAndValue both) {
      return both;
    }
    return new SchemaAndValue(data instanceof Struct struct ? struct.schema() : null, data);
  }

  /** A Struct of optional fields such as {@code id:int32 v:string}. */
  static Struct struct(String fields, String json) {
    String schema =
        Stream.of(fields.split(" "))
            .map(
                field ->
                    "{'field':'%s','type':'%s','optional':true}"
                        .formatted((Object[]) field.split(":")))
            .collect(
                joining(",", "{'type':'struct','optional':true,'name':'Row','fields':[", "]}"));
    String envelope = "{'schema':" + schema + ",'payload':" + json + "}";
    return (Struct)
        WITH_SCHEMA.toConnectData("t", envelope.replace('\'', '"').getBytes(UTF_8)).value();
  }

  static Struct envelope(String op, Struct before, Struct after) {
    Schema row = (after == null ? before : after).schema();
    Schema schema =
        SchemaBuilder.struct()
            .name("shop.Envelope")
            .field("before", row)
            .field("after", row)
            .field("op", Schema.STRING_SCHEMA)
            .build();
    return new Struct(schema).put("before", before).put("after", after).put("op", op);
  }

  static SinkRecord record(String topic, int partition, long offset, Object key, Object value) {
    SchemaAndValue k = of(key);
    SchemaAndValue v = of(value);
    return new SinkRecord(topic, partition, k.schema(), k.value(), v.schema(), v.value(), offset);
  }

  static String json(SinkRecord record) {
    return new String(PLAIN.fromConnectData("t", record.valueSchema(), record.value()), UTF_8)
        .replace('"', '\'');
  }

  private static JsonConverter converter(boolean schemas) {
    JsonConverter converter = new JsonConverter();
    converter.configure(Map.of("schemas.enable", schemas, "decimal.format", "NUMERIC"), false);
    return converter;
  }
}
