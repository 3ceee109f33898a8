package io.tenon.connect.localstack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Keys and values for tests, as Kafka's JsonConverter reads them. Quotes may be single. */
public final class Data {
  private static final JsonConverter PLAIN = converter(false);
  private static final JsonConverter WITH_SCHEMA = converter(true);

  private Data() {}

  /** Reads JSON text with no schema, and takes anything else as it is. */
  public static SchemaAndValue of(@Nullable Object data) {
    if (data instanceof String json) {
      return PLAIN.toConnectData("t", json.replace('\'', '"').getBytes(UTF_8));
    } else if (data instanceof SchemaAndValue both) {
      return both;
    }
    return new SchemaAndValue(data instanceof Struct struct ? struct.schema() : null, data);
  }

  /** A Struct of optional fields such as {@code id:int32 v:string}. */
  public static Struct struct(String fields, String json) {
    return struct("Row", fields, json);
  }

  /** As {@link #struct(String, String)}, in the form that converters give a union of Avro's. */
  public static Struct union(String branches, String json) {
    return struct("io.confluent.connect.avro.Union", branches, json);
  }

  private static Struct struct(String name, String fields, String json) {
    String schema =
        Stream.of(fields.split(" "))
            .map(
                field ->
                    "{'field':'%s','type':'%s','optional':true}"
                        .formatted((Object[]) field.split(":", 2)))
            .collect(
                joining(
                    ",",
                    "{'type':'struct','optional':true,'name':'" + name + "','fields':[",
                    "]}"));
    String envelope = "{'schema':" + schema + ",'payload':" + json + "}";
    return (Struct)
        WITH_SCHEMA.toConnectData("t", envelope.replace('\'', '"').getBytes(UTF_8)).value();
  }

  public static Struct envelope(String op, @Nullable Struct before, @Nullable Struct after) {
    Schema row = requireNonNull(after == null ? before : after).schema();
    Schema schema =
        SchemaBuilder.struct()
            .name("shop.Envelope")
            .field("before", row)
            .field("after", row)
            .field("op", Schema.STRING_SCHEMA)
            .build();
    return new Struct(schema).put("before", before).put("after", after).put("op", op);
  }

  public static SinkRecord record(
      String topic, int partition, long offset, @Nullable Object key, @Nullable Object value) {
    SchemaAndValue k = of(key);
    SchemaAndValue v = of(value);
    return new SinkRecord(topic, partition, k.schema(), k.value(), v.schema(), v.value(), offset);
  }

  public static String json(ConnectRecord<?> record) {
    return json(record.valueSchema(), record.value());
  }

  public static String json(@Nullable Schema schema, @Nullable Object data) {
    return data == null
        ? "null"
        : new String(PLAIN.fromConnectData("t", schema, data), UTF_8).replace('"', '\'');
  }

  private static JsonConverter converter(boolean schemas) {
    JsonConverter converter = new JsonConverter();
    converter.configure(Map.of("schemas.enable", schemas, "decimal.format", "NUMERIC"), false);
    return converter;
  }
}
