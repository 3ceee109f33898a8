package io.tenon.connect.converters;

import static io.tenon.connect.converters.Fixtures.configured;
import static io.tenon.connect.converters.Fixtures.framed;
import static io.tenon.connect.converters.Fixtures.hex;
import static io.tenon.connect.converters.Fixtures.json;
import static io.tenon.connect.converters.Fixtures.plain;
import static io.tenon.connect.converters.Fixtures.readJson;
import static io.tenon.connect.converters.Fixtures.registered;
import static io.tenon.connect.converters.Fixtures.registry;
import static io.tenon.connect.converters.Fixtures.topic;
import static io.tenon.connect.converters.Fixtures.writeJson;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tenon.connect.core.value.ConnectType;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What Confluent's AvroConverter 8.3.1 wrote and read, and our better result where that has a wart.
 */
class AvroVectorsTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Converter NOTATION =
      configured(new JsonConverter(), false, "replace.null.with.default=false");

  static Stream<Named<JsonNode>> vectors() throws IOException {
    List<JsonNode> vectors =
        JSON.readerFor(JsonNode.class)
            .<JsonNode>readValues(AvroVectorsTest.class.getResourceAsStream("avro-vectors.jsonl"))
            .readAll();
    assertThat(vectors).hasSize(44);
    return vectors.stream()
        .map(vector -> Named.of(vector.get("name").asText(), improved((ObjectNode) vector)));
  }

  static Stream<Named<JsonNode>> written() throws IOException {
    return vectors().filter(vector -> vector.getPayload().get("direction").asText().equals("both"));
  }

  @ParameterizedTest
  @MethodSource("written")
  void writesTheSameSchemaAndBytes(JsonNode vector) {
    String topic = topic();
    SchemaAndValue data = data(vector.get("connect_schema"), vector.get("value"));

    byte[] message = converter(vector).fromConnectData(topic, data.schema(), data.value());

    JsonNode latest = registry().call("GET", "/subjects/" + topic + "-value/versions/latest", null);
    assertThat(latest.get("schema").asText()).isEqualTo(vector.get("avro_schema").toString());
    assertThat(hex(message))
        .isEqualTo(hex(framed(latest.get("id").asInt(), vector.get("body_hex").asText())));
  }

  @ParameterizedTest
  @MethodSource("vectors")
  void readsTheSameSchemaAndValue(JsonNode vector) throws IOException {
    String topic = topic();
    int id = registry().register(topic + "-value", vector.get("avro_schema").toString());
    JsonNode schema = vector.get(vector.has("read_schema") ? "read_schema" : "connect_schema");
    JsonNode value = vector.get(vector.has("read_value") ? "read_value" : "value");

    SchemaAndValue read =
        converter(vector).toConnectData(topic, framed(id, vector.get("body_hex").asText()));

    if (schema.isNull()) {
      assertThat(JSON.readTree(writeJson(json(), read.schema(), read.value()))).isEqualTo(value);
    } else {
      SchemaAndValue expected = data(schema, value);
      assertThat(JSON.readTree(writeJson(NOTATION, read.schema(), read.value())).get("schema"))
          .isEqualTo(schema);
      assertThat(plain(read)).isEqualTo(plain(expected));
    }
  }

  /** Puts the better result in place of each wart. */
  private static JsonNode improved(ObjectNode vector) {
    switch (vector.get("name").asText()) {
      case "optional_default_explicit_null" -> vector.put("body_hex", "02").remove("read_value");
      case "read_null_typed_field" -> vector.putObject("value").putNull("n").put("i", 1);
      case "read_field_defaults_and_docs" ->
          field(vector, 1)
              .put("default", "x")
              .putObject("parameters")
              .put("io.confluent.connect.avro.field.default", "true");
      case "read_micros_and_local" -> {
        List<String> names = List.of("MicroTimestamp", "MicroTime", "Timestamp");
        for (int i = 0; i < names.size(); i++) {
          field(vector, i)
              .put("name", "io.debezium.time." + names.get(i))
              .putObject("parameters")
              .set(
                  ConnectType.AVRO_TYPE,
                  vector.at("/avro_schema/fields/" + i + "/type/logicalType"));
        }
      }
      default -> {}
    }
    return vector;
  }

  private static ObjectNode field(JsonNode vector, int index) {
    return (ObjectNode) vector.at("/connect_schema/fields/" + index);
  }

  private static Converter converter(JsonNode vector) {
    return registered(
        vector.path("config").properties().stream()
            .map(option -> option.getKey() + "=" + option.getValue().asText())
            .toArray(String[]::new));
  }

  private static SchemaAndValue data(JsonNode schema, JsonNode value) {
    return readJson(NOTATION, "{\"schema\":" + schema + ",\"payload\":" + value + "}");
  }
}
