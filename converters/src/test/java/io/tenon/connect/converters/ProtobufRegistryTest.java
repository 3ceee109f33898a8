package io.tenon.connect.converters;

import static io.tenon.connect.converters.Fixtures.assertBad;
import static io.tenon.connect.converters.Fixtures.assertFatal;
import static io.tenon.connect.converters.Fixtures.bytes;
import static io.tenon.connect.converters.Fixtures.framed;
import static io.tenon.connect.converters.Fixtures.hex;
import static io.tenon.connect.converters.Fixtures.plain;
import static io.tenon.connect.converters.Fixtures.registry;
import static io.tenon.connect.converters.Fixtures.struct;
import static io.tenon.connect.converters.Fixtures.text;
import static io.tenon.connect.converters.Fixtures.topic;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.value.ConnectType;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Protobuf in Confluent's wire format, with the real registry. */
class ProtobufRegistryTest {
  private static final String MANUAL = "auto.register.schemas=false";
  private static final String SHOP =
      """
      syntax = "proto3";
      package shop;
      message First { string s = 1; }
      message Order { map<string, int32> counts = 1; message Line { int32 qty = 1; } }
      """;

  private final String topic = topic();
  private final String subject = topic + "-value";

  private static Converter converter(String... options) {
    return Fixtures.protobuf(
        Stream.concat(Stream.of("schema.registry.url=" + registry().url()), Stream.of(options))
            .toArray(String[]::new));
  }

  private static int register(String subject, String schema, Object... references) {
    return registry()
        .call(
            "POST",
            "/subjects/" + subject + "/versions",
            Map.of("schemaType", "PROTOBUF", "schema", schema, "references", List.of(references)))
        .get("id")
        .asInt();
  }

  @ParameterizedTest
  @CsvSource({
    "First, 00, 0a0161, {s=a}",
    "Order, 0202, '', {counts={}}",
    "shop.Order.Line, 040200, 0803, {qty=3}"
  })
  void messageIndexesNameTheTypeInThePrefixOrTheHeader(
      String name, String indexes, String body, String value) {
    int id = register(subject, SHOP);
    Converter latest =
        converter(
            MANUAL,
            "use.latest.version=true",
            "protobuf.message.name=" + name,
            "value.schema.id.serializer=HeaderSchemaIdSerializer");
    Headers headers = new RecordHeaders();

    SchemaAndValue read = converter().toConnectData(topic, framed(id, indexes + body));

    assertThat(text(read)).isEqualTo(value);
    assertThat(latest.fromConnectData(topic, read.schema(), read.value()))
        .isEqualTo(framed(id, indexes + body));
    assertThat(hex(latest.fromConnectData(topic, headers, read.schema(), read.value())))
        .isEqualTo(body);
    assertThat(headers.lastHeader("__value_schema_id").value()).isEqualTo(framed(id, indexes));
    assertThat(text(converter().toConnectData(topic, headers, bytes(body)))).isEqualTo(value);
  }

  @Test
  void importsAreFetchedThroughReferences() {
    register(
        topic + "-money", "syntax = \"proto3\"; package lib; message Money { int64 cents = 1; }");
    register(
        topic + "-all",
        "syntax = \"proto3\"; import public \"lib/money.proto\"; message Unused {}",
        Map.of("name", "lib/money.proto", "subject", topic + "-money", "version", 1));
    int id =
        register(
            subject,
            "syntax = \"proto3\"; import \"all.proto\"; message Bill { lib.Money total = 1; }",
            Map.of("name", "all.proto", "subject", topic + "-all", "version", 1));

    SchemaAndValue read = converter().toConnectData(topic, framed(id, "000a020805"));

    assertThat(text(read)).isEqualTo("{total={cents=5}}");
    assertThat(
            converter(MANUAL, "use.schema.id=" + id)
                .fromConnectData(topic, read.schema(), read.value()))
        .isEqualTo(framed(id, "000a020805"));
    assertThat(((FormatConverter) converter()).registeredSchema(topic).field("total")).isNotNull();
    assertThat(((FormatConverter) converter()).registeredSchema(topic())).isNull();
  }

  @Test
  void registeredTextIsPlainProto3WithConfluentsOptions() {
    Struct row =
        struct(
            "shop." + topic,
            "id",
            Schema.INT64_SCHEMA,
            1L,
            "first name",
            Schema.OPTIONAL_STRING_SCHEMA,
            null,
            "price",
            Decimal.schema(2),
            new BigDecimal("1.50"),
            "at",
            SchemaBuilder.int64().name("io.debezium.time.MicroTimestamp").defaultValue(5L),
            7L,
            "tags",
            SchemaBuilder.array(Schema.INT8_SCHEMA).optional(),
            null);
    Converter converter = converter();

    SchemaAndValue read =
        converter.toConnectData(topic, converter.fromConnectData(topic, row.schema(), row));

    assertThat(plain(read)).isEqualTo(plain(row));
    assertThat(ConnectType.of(read.schema().field("at").schema()))
        .isEqualTo(ConnectType.MICRO_TIMESTAMP);
    assertThat(read.schema().field("id").schema().isOptional()).isFalse();
    assertThat(read.schema().field("at").schema().defaultValue()).isEqualTo(5L);
    assertThat(registry().latest(subject))
        .contains(
            "package shop;",
            "import \"confluent/type/decimal.proto\";",
            "int64 id = 1;",
            "optional string first_name = 2",
            ".confluent.type.Decimal price = 3 [(confluent.field_meta) = {\n    params: [\n",
            "key: \"scale\",\n        value: \"2\"");
  }

  @Test
  void bareKeyIsOneOfGooglesWrappers() {
    Converter converter = converter();

    byte[] message = converter.fromConnectData(topic, Schema.INT64_SCHEMA, 3L);

    assertThat(hex(message)).endsWith("000803");
    assertThat(registry().latest(subject))
        .contains("package google.protobuf;", "message Int64Value");
    assertThat(converter.toConnectData(topic, message).value()).isEqualTo(3L);
  }

  @Test
  void messageKeepsItsBytesWhenItIsWrittenToAnotherTopic() {
    int id =
        register(
            subject,
            """
            syntax = "proto3"; import "google/protobuf/timestamp.proto"; import "google/protobuf/wrappers.proto";
            message Node {
              Node next = 12; google.protobuf.Int32Value boxed = 13;
              repeated Node children = 9; optional sint32 n = 4; optional fixed64 big = 5; optional Kind kind = 6;
              google.protobuf.Timestamp at = 7; oneof pick { string a = 2; string b = 3; }
              enum Kind { NONE = 0; LEAF = 5; }
            }
            """);
    String body =
        "00"
            + "1a00"
            + "2001"
            + "29ffffffffffffffff"
            + "3005"
            + "3a021001"
            + "4a022002"
            + "6200"
            + "6a020801";
    SchemaAndValue read = converter().toConnectData(topic, framed(id, body));

    byte[] copy = converter().fromConnectData(topic + "-copy", read.schema(), read.value());

    assertThat(hex(copy).substring(10)).isEqualTo(body);
    assertThat(plain(converter().toConnectData(topic + "-copy", copy))).isEqualTo(plain(read));
  }

  @Test
  void messagesAreReadAsTheirWritersOrAsTheLatestSchema() {
    int first = register(subject, "syntax = \"proto3\"; message M { int32 a = 1; }");
    register(
        subject, "syntax = \"proto3\"; message M { int64 renamed = 1; optional string b = 2; }");
    byte[] message = framed(first, "000801");

    assertThat(text(converter().toConnectData(topic, message))).isEqualTo("{a=1}");
    assertThat(text(converter("use.latest.version=true").toConnectData(topic, message)))
        .isEqualTo("{renamed=1, b=null}");
    assertThat(
            text(
                converter("protobuf.schema=message M { optional int32 own = 1; }")
                    .toConnectData(topic, message)))
        .isEqualTo("{own=1}");
    assertBad(
        () -> converter("protobuf.schema=message Other {}").toConnectData(topic, message),
        "is a M");
  }

  @Test
  void droppedColumnDoesNotLendItsValueToTheNextOne() {
    Struct before =
        struct("V", "ssn", Schema.STRING_SCHEMA, "secret", "city", Schema.STRING_SCHEMA, "Oslo");
    Struct after = struct("V", "city", Schema.STRING_SCHEMA, "Bergen");
    byte[] old = converter().fromConnectData(topic, before.schema(), before);
    converter().fromConnectData(topic, after.schema(), after);

    assertThat(text(converter("use.latest.version=true").toConnectData(topic, old)))
        .isEqualTo("{city=Oslo}");
  }

  @Test
  void listsAndStructsKeepTheirNamesAndParameters() {
    Struct header =
        struct("HeaderEntry", "key", Schema.STRING_SCHEMA, "k", "value", Schema.STRING_SCHEMA, "v");
    Schema place = SchemaBuilder.struct().optional().parameter("source", "GEOGRAPHY").build();
    Struct row =
        struct(
            "V",
            "headers",
            SchemaBuilder.array(header.schema()).name("a.List").parameter("p", "q"),
            List.of(header, header),
            "place",
            place,
            null);

    SchemaAndValue read =
        converter().toConnectData(topic, converter().fromConnectData(topic, row.schema(), row));

    assertThat(plain(read)).isEqualTo(plain(row));
    assertThat(read.schema().field("headers").schema().name()).isEqualTo("a.List");
    assertThat(read.schema().field("headers").schema().parameters()).containsEntry("p", "q");
    assertThat(read.schema().field("place").schema().parameters())
        .containsEntry("source", "GEOGRAPHY");
  }

  @Test
  void mistakesAreNamed() {
    int id = register(subject, SHOP);
    int avro = registry().register(topic + "-avro", "\"int\"");

    assertBad(
        () -> converter().toConnectData(topic, framed(id, "0208")),
        "no message at the indexes [4]");
    assertBad(() -> converter().toConnectData(topic, framed(avro, "00")), "AVRO, not Protobuf");
    assertFatal(() -> converter().fromConnectData(topic, null, Map.of("a", 1)), "have no schema");
    assertFatal(
        () ->
            converter(MANUAL, "use.latest.version=true", "protobuf.message.name=Nope")
                .fromConnectData(topic, null, Map.of()),
        "shop.First, shop.Order, shop.Order.Line");
  }

  @Property(tries = 60)
  void anyValueComesBackOrIsRefusedForWhatProtobufLacks(@ForAll("data") SchemaAndValue data) {
    Converter converter = converter();
    String fresh = topic();
    byte[] message;
    try {
      message = converter.fromConnectData(fresh, data.schema(), data.value());
    } catch (DataException e) {
      assertThat(e).hasMessageFindingMatch("list cannot hold a null|1 to 9999");
      return;
    }
    assertThat(plain(converter.toConnectData(fresh, message))).isEqualTo(plain(data));
  }

  @Provide
  Arbitrary<SchemaAndValue> data() {
    return RandomData.any();
  }
}
