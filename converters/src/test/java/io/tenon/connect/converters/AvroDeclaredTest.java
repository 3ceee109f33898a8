package io.tenon.connect.converters;

import static io.tenon.connect.converters.Fixtures.TOPIC;
import static io.tenon.connect.converters.Fixtures.assertBad;
import static io.tenon.connect.converters.Fixtures.avro;
import static io.tenon.connect.converters.Fixtures.bytes;
import static io.tenon.connect.converters.Fixtures.field;
import static io.tenon.connect.converters.Fixtures.framed;
import static io.tenon.connect.converters.Fixtures.json;
import static io.tenon.connect.converters.Fixtures.readJson;
import static io.tenon.connect.converters.Fixtures.record;
import static io.tenon.connect.converters.Fixtures.registered;
import static io.tenon.connect.converters.Fixtures.registry;
import static io.tenon.connect.converters.Fixtures.struct;
import static io.tenon.connect.converters.Fixtures.text;
import static io.tenon.connect.converters.Fixtures.topic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Avro by the options {@code schema} and {@code avro.schema}. */
class AvroDeclaredTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          id INT, name STRING     | true  | 0202 020261     | {id=1, name=a}
          id INT                  | true  | 0202            | {id=1}
          id INT                  | false | 02              | {id=1}
          INT                     | true  | 02              | 1
          BYTES                   | true  | 0261            | 0x61
          m MAP<STRING,INT>       | false | 02 020261 0202 00 | {m={a=1}}
          p DECIMAL(4,2), d DATE  | true  | 02040096 0202   | {p=1.50, d=1970-01-02T00:00:00Z}
          s STRUCT<a ARRAY<INT>>  | true  | 02 02 04020200 00 | {s={a=[1, null]}}
          """)
  void withNoRegistryAMessageIsJustItsValue(
      String schema, boolean wraps, String message, String row) {
    Converter converter = avro("schema=" + schema, "wrap.single.value=" + wraps);

    SchemaAndValue read = converter.toConnectData(TOPIC, bytes(message));

    assertThat(text(read)).isEqualTo(row);
    assertThat(converter.fromConnectData(TOPIC, read.schema(), read.value()))
        .isEqualTo(bytes(message));
  }

  @Test
  void unsignedNumberThatDebeziumHasWrappedIsNotTakenForANegativeOne() {
    Schema unsigned =
        SchemaBuilder.int64().parameter("__debezium.source.column.type", "BIGINT UNSIGNED").build();
    Struct row = Fixtures.struct("V", "n", unsigned, -1L);
    String topic = Fixtures.topic();
    byte[] message = Fixtures.registered().fromConnectData(topic, row.schema(), row);

    assertThat(
            Fixtures.text(
                Fixtures.registered("schema=n DECIMAL(20,0)").toConnectData(topic, message)))
        .isEqualTo("{n=18446744073709551615}");
    Fixtures.assertBad(
        () -> Fixtures.registered("schema=n BIGINT").toConnectData(topic, message), "$.n");
  }

  @Test
  void looseValuesAreFittedToTheAvroSchema() {
    Converter converter =
        avro(
            "avro.schema="
                + record(
                    "R",
                    field("id", "'long'"),
                    field("mode", "{'type':'enum','name':'M','symbols':['ON','OFF']}"),
                    field("any", "['null','string','int']"),
                    field("at", "{'type':'long','logicalType':'timestamp-micros'}"),
                    field("n", "'int','default':3")));
    Map<String, Object> row =
        new HashMap<>(
            Map.of("ID", "1", "mode", "OFF", "any", 2L, "at", "1970-01-01T00:00:00.000001Z"));

    assertThat(converter.fromConnectData(TOPIC, null, row)).isEqualTo(bytes("02 02 0404 02 06"));
    row.put("mode", "AUTO");
    assertBad(() -> converter.fromConnectData(TOPIC, null, row), "$.mode", "no symbol");
  }

  @Test
  void fixedIdFramesMessagesWithNoRegistry() {
    Converter converter = avro("schema=INT", "use.schema.id=7");

    assertThat(converter.fromConnectData(TOPIC, null, 1)).isEqualTo(framed(7, "02"));
    assertThat(converter.toConnectData(TOPIC, framed(7, "02")).value()).isEqualTo(1);
    assertBad(() -> converter.toConnectData(TOPIC, framed(8, "02")), "id 8");
    assertBad(
        () -> avro("schema=INT").toConnectData(TOPIC, framed(7, "02")), "schema.registry.url");
  }

  @Test
  void registeredSchemaHasKsqlDbsNames() {
    String topic = topic();

    registered("schema=ID INT, ADDRESS STRUCT<CITY STRING>")
        .fromConnectData(topic, null, Map.of("id", 1));

    assertThat(registry().latest(topic + "-value"))
        .startsWith(
            "{\"type\":\"record\",\"name\":\"KsqlDataSourceSchema\",\"namespace\":\"io.confluent.ksql.avro_schemas\"")
        .contains("\"KsqlDataSourceSchema_ADDRESS\"");
  }

  @ParameterizedTest
  @ValueSource(strings = {"schema=id INT", "schema="})
  void unwrappedValueIsNoUnion(String schema) {
    String topic = topic();
    Struct key = struct(null, "id", Schema.OPTIONAL_INT32_SCHEMA, 1);

    byte[] message =
        registered(schema, "wrap.single.value=false").fromConnectData(topic, key.schema(), key);

    assertThat(registry().latest(topic + "-value")).isEqualTo("\"int\"");
    assertThat(
            text(
                registered("schema=id BIGINT", "wrap.single.value=false")
                    .toConnectData(topic, message)))
        .isEqualTo("{id=1}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          connect.meta.data=true            | with no registry set schema or avro.schema
          avro.schema={"type":"recrod"}     | not an Avro schema
          schema=`first name` STRING        | scrub.invalid.names
          avro.record.name=a-b              | com.example.Order
          generalized.sum.type.support=true | enhanced.avro.schema.support
          """)
  void mistakeIsRefusedBeforeAnyRecord(String option, String problem) {
    assertThatThrownBy(() -> avro(option))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(problem);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          'float','double'                                     | 123456789      | 02 00000054346f9d41
          {'type':'enum','name':'E','symbols':['A']},'string'  | "b"            | 02 0262
          CARD,BANK                                            | {"iban":"a"}   | 02 020261
          {'type':'map','values':'string'},BANK                | {"IBAN":"a"}   | 02 020261
          """)
  void valueGoesToTheBranchThatKeepsItWhole(String branches, String value, String message) {
    String union =
        branches
            .replace("CARD", record("Card", field("pan", "['null','string']")))
            .replace("BANK", record("Bank", field("iban", "['null','string']")));
    Converter converter =
        avro("avro.schema=[" + union.replace('\'', '"') + "]", "unknown.fields=ignore");

    assertThat(converter.fromConnectData(TOPIC, null, readJson(json(), value).value()))
        .isEqualTo(bytes(message));
  }

  @Test
  @Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void nestedUnionsAreNotTriedInEveryCombination() {
    String mul = record("Mul", field("x", "['null','Add','Mul']"), field("m", "'int'"));
    Converter converter =
        avro(
            "avro.schema="
                + record("Add", field("x", "['null','Add'," + mul + "]"), field("a", "'int'")));
    Object value =
        readJson(json(), "{\"x\":".repeat(31) + "null" + ",\"m\":1}".repeat(30) + ",\"a\":1}")
            .value();

    assertThat(converter.fromConnectData(TOPIC, null, value))
        .isEqualTo(bytes("04".repeat(30) + "00" + "02".repeat(31)));
  }

  @Test
  void scrubbedColumnIsReadBackUnderItsOwnName() {
    String topic = topic();
    Converter converter = registered("schema=`first name` STRING", "scrub.invalid.names=true");

    assertThat(
            text(
                converter.toConnectData(
                    topic, converter.fromConnectData(topic, null, Map.of("first name", "Ann")))))
        .isEqualTo("{first name=Ann}");
  }
}
