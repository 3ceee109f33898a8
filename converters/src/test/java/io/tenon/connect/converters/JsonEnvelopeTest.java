package io.tenon.connect.converters;

import static io.tenon.connect.converters.Fixtures.TOPIC;
import static io.tenon.connect.converters.Fixtures.assertBad;
import static io.tenon.connect.converters.Fixtures.json;
import static io.tenon.connect.converters.Fixtures.readJson;
import static io.tenon.connect.converters.Fixtures.text;
import static io.tenon.connect.converters.Fixtures.writeJson;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Kafka's envelope, and its notation of schemas. */
class JsonEnvelopeTest {
  private static final String COLOUR =
      """
      {"type":"struct","fields":[{"type":"string","optional":true,"default":"red","field":"c"}],"optional":false}\
      """;

  private final Converter converter = json("schemas.enable=true");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"schema\":{\"type\":\"int8\"},\"payload\":5}",
        "{\"payload\":5,\"schema\":{\"type\":\"int8\"}}",
        " {\n \"schema\" : { \"type\" : \"int8\" } ,\n \"payload\" : \"5\" }\n"
      })
  void envelopeIsReadInAnyLayoutAndAgain(String message) {
    for (int i = 0; i < 2; i++) {
      assertThat(readJson(converter, message))
          .isEqualTo(new SchemaAndValue(Schema.INT8_SCHEMA, (byte) 5));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          {"type":"int8"}                         | 300
          {"type":"int32"}                        | 1.9
          {"type":"array","items":{"type":"int8"}}| 5
          {"type":"float"}                        | 1e39
          {"type":"struct","fields":[{"type":"int8","field":"a"}]} | {}
          {"type":"struct","fields":[{"type":"int8","field":"a"}]} | {"a":null}
          {"type":"int128"}                       | 1
          {"type":"struct","fields":[{"type":"int8"}]} | {}
          {"type":"int8","default":"x"}           | 1
          {"type":"bytes","name":"org.apache.kafka.connect.data.Decimal"} | 1
          """)
  void whatKafkasConverterWouldBendIsABadRecord(String schema, String payload) {
    assertBad(() -> readJson(converter, envelope(schema, payload)), "Reading");
  }

  @Test
  void payloadCannotHideAnotherMember() {
    readJson(converter, envelope("null", "1"));

    assertBad(() -> readJson(converter, envelope("null", "1,\"extra\":2")), "Reading");
    assertBad(() -> readJson(converter, "{\"id\":1}"), "schemas.enable=false");
  }

  @Test
  void explicitNullStaysNullUnlessToldOtherwise() {
    String message = envelope(COLOUR, "{\"c\":null}");
    Converter replacing = json("schemas.enable=true", "replace.null.with.default=true");

    SchemaAndValue read = readJson(converter, message);

    assertThat(text(read)).isEqualTo("{c=null}");
    assertThat(writeJson(converter, read.schema(), read.value())).isEqualTo(message);
    assertThat(text(readJson(converter, envelope(COLOUR, "{}")))).isEqualTo("{c=red}");
    assertThat(text(readJson(replacing, message))).isEqualTo("{c=red}");
    assertThat(writeJson(replacing, read.schema(), read.value())).endsWith("{\"c\":\"red\"}}");
  }

  @Test
  void schemaContentReadsMessagesWithNoEnvelope() {
    SchemaAndValue read =
        readJson(
            json("schemas.enable=true", "schema.content=" + COLOUR), "{\"C\":\"blue\",\"x\":1}");

    assertThat(text(read)).isEqualTo("{c=blue}");
    assertThat(read.schema().field("c").schema().defaultValue()).isEqualTo("red");
  }

  @Test
  void declaredSchemaIsFittedToThePayload() {
    Converter declared = json("schemas.enable=true", "schema=C STRING, n INT");

    assertThat(text(readJson(declared, envelope(COLOUR, "{\"c\":\"blue\"}"))))
        .isEqualTo("{C=blue, n=null}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"schemas.enable=true", "schemas.enable=false", "schema=id INT"})
  void tombstonesPassInBothDirections(String option) {
    Converter any = json(option);

    assertThat(any.fromConnectData(TOPIC, null, null)).isNull();
    assertThat(any.fromConnectData(TOPIC, Schema.OPTIONAL_INT32_SCHEMA, null)).isNull();
    assertThat(any.toConnectData(TOPIC, null).value()).isNull();
    assertThat(readJson(any, "").value()).isNull();
    assertThat(readJson(any, "null").value()).isNull();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void numericDecimalKeepsItsTrailingZeros(boolean enveloped) {
    Converter numeric = json("schemas.enable=" + enveloped, "decimal.format=NUMERIC");

    String message = writeJson(numeric, Decimal.schema(3), new BigDecimal("4.500"));

    assertThat(message).endsWith(enveloped ? ":4.500}" : "4.500");
    assertThat(readJson(enveloped ? numeric : json("schema=DECIMAL(4,3)"), message).value())
        .isEqualTo(new BigDecimal("4.500"));
  }

  private static String envelope(String schema, String payload) {
    return "{\"schema\":" + schema + ",\"payload\":" + payload + "}";
  }

  @Test
  void schemaContentFollowsTheOtherOptions() {
    String message = "{\"c\":\"blue\",\"x\":1}";

    assertThat(text(readJson(json("schemas.enable=false", "schema.content=" + COLOUR), message)))
        .isEqualTo("{c=blue, x=1}");
    assertBad(
        () -> readJson(json("unknown.fields=fail", "schema.content=" + COLOUR), message), "\"x\"");
  }
}
