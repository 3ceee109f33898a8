package io.tenon.connect.converters;

import static io.tenon.connect.converters.Fixtures.assertBad;
import static io.tenon.connect.converters.Fixtures.avro;
import static io.tenon.connect.converters.Fixtures.bytes;
import static io.tenon.connect.converters.Fixtures.field;
import static io.tenon.connect.converters.Fixtures.framed;
import static io.tenon.connect.converters.Fixtures.hex;
import static io.tenon.connect.converters.Fixtures.json;
import static io.tenon.connect.converters.Fixtures.plain;
import static io.tenon.connect.converters.Fixtures.readJson;
import static io.tenon.connect.converters.Fixtures.record;
import static io.tenon.connect.converters.Fixtures.registered;
import static io.tenon.connect.converters.Fixtures.registry;
import static io.tenon.connect.converters.Fixtures.struct;
import static io.tenon.connect.converters.Fixtures.text;
import static io.tenon.connect.converters.Fixtures.topic;
import static io.tenon.connect.converters.Fixtures.writeJson;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.DecoderFactory;
import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Types on which other converters fail or lose data. */
class AvroTypesTest {
  private static final String NODE =
      record("Node", field("v", "'int'"), field("next", "['null','Node']"));

  private final String topic = topic();
  private final Converter converter = registered();

  @Test
  void explicitNullIsNotTheDefault() {
    Struct row =
        struct("Paint", "colour", SchemaBuilder.string().optional().defaultValue("red"), null);

    byte[] message = write(row);

    assertThat(body(message)).isEqualTo("02");
    assertThat(text(converter.toConnectData(topic, message))).isEqualTo("{colour=null}");
    assertThat(
            body(
                registered("ignore.default.for.nullables=false")
                    .fromConnectData(topic, row.schema(), row)))
        .isEqualTo("0006726564");
  }

  @Test
  void mapsOfDifferentTypesHaveDifferentEntries() throws IOException {
    Struct row =
        struct(
            null,
            "a",
            SchemaBuilder.map(Schema.INT32_SCHEMA, Schema.STRING_SCHEMA),
            Map.of(1, "x"),
            "b",
            SchemaBuilder.map(Schema.INT64_SCHEMA, Schema.BOOLEAN_SCHEMA),
            Map.of(2L, false));

    byte[] message = write(row);

    org.apache.avro.Schema avro = new org.apache.avro.Schema.Parser().parse(latest());
    assertThat(
            new GenericDatumReader<>(avro)
                .read(null, DecoderFactory.get().binaryDecoder(bytes(body(message)), null)))
        .hasToString(
            """
            {"a": [{"key": 1, "value": "x"}], "b": [{"key": 2, "value": false}]}\
            """);
    assertThat(plain(converter.toConnectData(topic, message))).isEqualTo(plain(row));
  }

  @Test
  void recordsOfOneNameAndDifferentFieldsStayApart() {
    Struct first = struct("Same", "a", Schema.INT32_SCHEMA, 1);
    Struct second = struct("Same", "b", Schema.STRING_SCHEMA, "x");

    SchemaAndValue read =
        converter.toConnectData(
            topic, write(struct("Both", "x", first.schema(), first, "y", second.schema(), second)));

    assertThat(text(read)).isEqualTo("{x={a=1}, y={b=x}}");
    assertThat(read.schema().field("y").schema().name()).isEqualTo("Same");
  }

  @Test
  void recordUnderFieldsWithDifferentDocsIsDefinedOnce() {
    SchemaAndValue read =
        read(
            record(
                "Line",
                field("from", record("Point", field("x", "'int'")) + ",'doc':'start'"),
                field("to", "'Point','doc':'end'")),
            "0204");

    assertThat(text(read)).isEqualTo("{from={x=1}, to={x=2}}");
    assertThat(body(write(read.value()))).isEqualTo("0204");
    assertThat(latest())
        .containsOnlyOnce("\"name\":\"Point\"")
        .contains("\"type\":\"Point\",\"doc\":\"end\"");
  }

  @Test
  void recursiveRecordIsReadAndWrittenAgain() {
    SchemaAndValue read = read(NODE, "02020400");

    assertThat(text(read)).isEqualTo("{v=1, next={v=2, next=null}}");
    ConnectSchema.validateValue(read.schema(), read.value());
    assertThat(read)
        .isEqualTo(
            registered()
                .toConnectData(
                    topic, framed(registry().register(topic + "-value", NODE), "02020400")))
        .hasSameHashCodeAs(read);
    assertThat(body(write(read.value()))).isEqualTo("02020400");
    assertBad(
        () -> writeJson(json("schemas.enable=true"), read.schema(), read.value()),
        "refers to itself");
  }

  @Test
  void recursionPastTheLimitIsABadRecord() {
    assertThat(text(read(NODE, "0202".repeat(99) + "0200"))).endsWith("}".repeat(100));
    assertBad(() -> read(NODE, "0202".repeat(100_000) + "0200"), "nested more than 100 deep");
  }

  @Test
  void decimalsDefaultInBase64IsNotTakenForItsBytes() {
    String decimal =
        "{'type':'bytes','logicalType':'decimal','precision':6,'scale':2,'connect.default':'ZA=='}";

    SchemaAndValue read =
        read(record("Price", field("p", "[" + decimal + ",'null'],'default':'d'")), "000205");

    assertThat(text(read)).isEqualTo("{p=0.05}");
    assertThat(read.schema().field("p").schema().defaultValue()).isEqualTo(new BigDecimal("1.00"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void enumInAUnionSetsItsOwnBranch(boolean enhanced) {
    Converter chosen = registered("enhanced.avro.schema.support=" + enhanced);
    int id =
        registry()
            .register(
                topic + "-value",
                record(
                    "Switch",
                    field(
                        "m",
                        "['null','int',{'type':'enum','name':'Mode','symbols':['ON','OFF']}]")));

    SchemaAndValue read = chosen.toConnectData(topic, framed(id, "0402"));

    assertThat(text(read)).isEqualTo("{m={int=null, Mode=OFF}}");
    assertThat(body(chosen.fromConnectData(topic, read.schema(), read.value())))
        .isEqualTo(enhanced ? "0402" : "04064f4646");
  }

  @Test
  void forbiddenNameIsRefusedOrScrubbed() {
    Struct row = struct(null, "@x", Schema.INT32_SCHEMA, 1);
    Struct clash = struct(null, "a-b", Schema.INT32_SCHEMA, 1, "a b", Schema.INT32_SCHEMA, 2);
    Converter scrubbing = registered("scrub.invalid.names=true");

    assertBad(() -> write(row), "\"@x\"", "scrub.invalid.names");
    assertThat(
            text(
                converter.toConnectData(
                    topic, scrubbing.fromConnectData(topic, row.schema(), row))))
        .isEqualTo("{_40x=1}");
    assertBad(() -> scrubbing.fromConnectData(topic, clash.schema(), clash), "\"a-b\"", "\"a b\"");
  }

  @Test
  void logicalTypesAndFixedAreWrittenBackAsTheyCame() {
    String schema =
        record(
            "Fine",
            field("at", "{'type':'long','logicalType':'timestamp-micros'}"),
            field(
                "p",
                "{'type':'fixed','name':'P','size':3,'logicalType':'decimal','precision':5,'scale':2}"));

    SchemaAndValue read = read(schema, "02ffff6a");

    assertThat(text(read)).isEqualTo("{at=1, p=-1.50}");
    assertThat(body(write(read.value()))).isEqualTo("02ffff6a");
    assertThat(latest()).contains("\"logicalType\":\"timestamp-micros\"", "\"type\":\"fixed\"");
  }

  @Test
  void decimalIsNeitherRoundedNorLetPastItsPrecision() {
    Schema price = Decimal.builder(2).parameter("connect.decimal.precision", "4").build();

    assertThat(body(converter.fromConnectData(topic, price, new BigDecimal("1.5"))))
        .isEqualTo("0096");
    assertBad(() -> converter.fromConnectData(topic, price, new BigDecimal("1.555")), "rounded");
    assertBad(
        () -> converter.fromConnectData(topic, price, new BigDecimal("100.00")), "DECIMAL(4,2)");
  }

  @Test
  void bufferIsWrittenFromItsPosition() {
    assertThat(
            body(
                converter.fromConnectData(
                    topic, Schema.BYTES_SCHEMA, ByteBuffer.wrap(bytes("01020304"), 1, 2))))
        .isEqualTo("0203");
  }

  @Test
  void dataWithNoSchemaComesBackWithNone() {
    Object value = readJson(json(), "{\"a\":[1,2.5,null,\"x\"],\"b\":{\"c\":true}}").value();

    assertThat(converter.toConnectData(topic, converter.fromConnectData(topic, null, value)))
        .isEqualTo(new SchemaAndValue(null, value));
  }

  @Test
  void tombstonesPassInBothDirections() {
    assertThat(converter.fromConnectData(topic, null, null)).isNull();
    assertThat(converter.fromConnectData(topic, Schema.OPTIONAL_INT32_SCHEMA, null)).isNull();
    assertThat(converter.toConnectData(topic, null).value()).isNull();
    assertBad(() -> converter.fromConnectData(topic, Schema.INT32_SCHEMA, null), "not optional");
  }

  @Test
  void failedMessageLeavesNothingInTheNext() {
    Struct good = struct("Pair", "a", Schema.INT32_SCHEMA, 1, "b", Schema.INT32_SCHEMA, 2);

    assertBad(() -> write(new Struct(good.schema()).put("a", 1)), "$.b", "null");
    assertThat(body(write(good))).isEqualTo("0204");
  }

  @Test
  void whatConfluentsConverterWritesWithItsDefaultsIsWritten() {
    Struct row =
        struct(
            "my-server.public.Value",
            "n",
            Decimal.schema(127),
            new BigDecimal(42).setScale(127),
            "f",
            SchemaBuilder.float32().defaultValue(1.1f),
            2f);

    assertThat(plain(converter.toConnectData(topic, write(row)))).isEqualTo(plain(row));
    assertThat(latest())
        .contains("\"namespace\":\"my-server.public\"", "\"default\":1.100000023841858");
  }

  @Test
  void defaultMistypedAsTheTextNullIsNoDefault() {
    Converter mistyped =
        avro("avro.schema=" + record("R", field("b", "['null','string'],'default':'null'")));

    assertThat(((Struct) mistyped.toConnectData(topic, bytes("00")).value()).get("b")).isNull();
  }

  private SchemaAndValue read(String schema, String body) {
    return converter.toConnectData(
        topic, framed(registry().register(topic + "-value", schema), body));
  }

  private byte[] write(Object row) {
    return converter.fromConnectData(topic, ((Struct) row).schema(), row);
  }

  private String latest() {
    return registry().latest(topic + "-value");
  }

  private static String body(byte[] message) {
    return hex(message).substring(10);
  }
}
