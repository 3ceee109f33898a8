package io.tenon.connect.converters;

import static io.tenon.connect.converters.Fixtures.TOPIC;
import static io.tenon.connect.converters.Fixtures.assertBad;
import static io.tenon.connect.converters.Fixtures.bytes;
import static io.tenon.connect.converters.Fixtures.hex;
import static io.tenon.connect.converters.Fixtures.protobuf;
import static io.tenon.connect.converters.Fixtures.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import io.tenon.connect.converters.protobuf.schema.ProtoFiles;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.Rows;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Protobuf's types, with protobuf-java on the other side of the bytes. */
class ProtobufTypesTest {
  private static final String PROTO3 =
      """
      syntax = "proto3";
      import "confluent/type/decimal.proto";
      import "google/protobuf/duration.proto";
      import "google/protobuf/struct.proto";
      import "google/protobuf/timestamp.proto";
      import "google/protobuf/wrappers.proto";
      import "google/type/date.proto";
      import "google/type/money.proto";
      import "google/type/timeofday.proto";
      import "only/for/options.proto";
      message M { %s }
      message Pair { int32 a = 1; int32 b = 2; }
      enum Color { RED = 0; GREEN = 1; BACK = -1; }
      """;

  private static String proto3(String fields) {
    return PROTO3.formatted(fields);
  }

  private static byte[] message(String schema, String textFormat) throws IOException {
    Message.Builder builder =
        DynamicMessage.newBuilder(ProtoFiles.parse(schema, Map.of()).getMessageTypes().get(0));
    TextFormat.merge(textFormat, builder);
    return builder.buildPartial().toByteArray();
  }

  private static SchemaAndValue read(String schema, String textFormat, String... options)
      throws IOException {
    return converter(schema, options).toConnectData(TOPIC, message(schema, textFormat));
  }

  private static Converter converter(String schema, String... options) {
    return protobuf(
        Stream.concat(Stream.of("protobuf.schema=" + schema), Stream.of(options))
            .toArray(String[]::new));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          int32 | v: -2147483648 | INT32 | -2147483648
          sint32 | v: -2147483648 | INT32 | -2147483648
          sfixed32 | v: 2147483647 | INT32 | 2147483647
          uint32 | v: 4294967295 | INT64 | 4294967295
          fixed32 | v: 4294967295 | INT64 | 4294967295
          int64 | v: -9223372036854775808 | INT64 | -9223372036854775808
          sint64 | v: -9223372036854775808 | INT64 | -9223372036854775808
          sfixed64 | v: -1 | INT64 | -1
          uint64 | v: 18446744073709551615 | DECIMAL | 18446744073709551615
          fixed64 | v: 9223372036854775808 | DECIMAL | 9223372036854775808
          uint64 | `` | DECIMAL | 0
          float | v: nan | FLOAT32 | NaN
          double | v: -0.0 | FLOAT64 | -0.0
          bool | v: true | BOOLEAN | true
          string | v: 'é😀' | STRING | é😀
          string | `` | STRING | ``
          bytes | v: '\\000\\377' | BYTES | 0x00ff
          bytes | `` | BYTES | 0x
          optional int32 | `` | INT32 | null
          optional int32 | v: 0 | INT32 | 0
          Color | v: BACK | STRING | BACK
          Color | `` | STRING | RED
          Color | v: 7 | STRING | 7
          Pair | v {b: 2} | STRUCT | {a=0, b=2}
          Pair | `` | STRUCT | null
          M | v {v {}} | STRUCT | {v={v=null}}
          repeated M | v {v {}} v {} | ARRAY | [{v=[{v=[]}]}, {v=[]}]
          repeated sint64 | v: [0, -1] | ARRAY | [0, -1]
          repeated string | v: ['', 'a'] | ARRAY | [, a]
          repeated Color | `` | ARRAY | []
          map<string, Pair> | v {key: 'k' value {a: 1}} | MAP | {k={a=1, b=0}}
          map<uint32,Color> | v {key: 1 value: GREEN} | MAP | {1=GREEN}
          google.protobuf.Timestamp | v {seconds: 253402300799 nanos: 999999999} | ZONED_TIMESTAMP | 9999-12-31T23:59:59.999999999Z
          google.protobuf.Timestamp | v {seconds: -62135596800} | ZONED_TIMESTAMP | 0001-01-01T00:00:00Z
          google.protobuf.Duration | v {seconds: -5400 nanos: -1} | INTERVAL | PT-1H-30M-0.000000001S
          google.type.Date | v {year: 9999 month: 12 day: 31} | DATE | 9999-12-31T00:00:00Z
          google.type.TimeOfDay | v {hours: 9 minutes: 30 nanos: 1} | NANO_TIME | 34200000000001
          google.type.Money | v {currency_code: 'EUR' units: 3} | STRUCT | {currency_code=EUR, units=3, nanos=0}
          google.protobuf.UInt64Value | v {} | DECIMAL | 0
          google.protobuf.StringValue | `` | STRING | null
          google.protobuf.Struct | v {fields {key: 'n' value {list_value {values {number_value: 1} values {null_value: 0}}}}} | JSON | {"n":[1,null]}
          google.protobuf.Value | v {string_value: 'a'} | JSON | "a"
          confluent.type.Decimal | v {value: '\\004\\322' precision: 4 scale: 3} | VARIABLE_DECIMAL | {scale=3, value=0x04d2}
          """)
  void valueIsReadAndWrittenAsTheLibraryDoes(
      String type, String given, ConnectType kind, String value) throws IOException {
    String schema = proto3(type + " v = 1;");
    byte[] message = message(schema, given);
    Converter converter = converter(schema);

    SchemaAndValue read = converter.toConnectData(TOPIC, message);

    assertThat(text(read)).isEqualTo("{v=" + value + "}");
    assertThat(ConnectType.of(read.schema().field("v").schema())).isEqualTo(kind);
    assertThat(hex(converter.fromConnectData(TOPIC, read.schema(), read.value())))
        .isEqualTo(hex(message));
  }

  /** These classes were generated by protoc, so they also check the parsing of their files. */
  @ParameterizedTest
  @MethodSource("generatedMessages")
  void generatedMessageSurvivesBothWays(Message message) throws IOException {
    Descriptor type = message.getDescriptorForType();
    String file =
        new String(
            Message.class.getResourceAsStream("/" + type.getFile().getName()).readAllBytes(),
            UTF_8);
    Converter converter = converter(file, "protobuf.message.name=" + type.getFullName());

    SchemaAndValue read = converter.toConnectData(TOPIC, message.toByteArray());

    assertThat(converter.fromConnectData(TOPIC, read.schema(), read.value()))
        .isEqualTo(message.toByteArray());
    assertThat(Rows.names(read.value())).hasSizeGreaterThan(1);
  }

  static Stream<Message> generatedMessages() throws IOException {
    return Stream.of(
        com.google.protobuf.Type.getDescriptor().getFile().toProto(),
        TextFormat.parse(
            "name: 'T' fields {kind: TYPE_SINT64 number: 3 packed: true options {name: 'o' value"
                + " {type_url: 'u' value: 'v'}}} syntax: SYNTAX_PROTO3",
            com.google.protobuf.Type.class),
        TextFormat.parse("year: 2024 utc_offset {seconds: -3600}", com.google.type.DateTime.class),
        TextFormat.parse("red: 0.5 alpha {value: 0}", com.google.type.Color.class));
  }

  @Test
  void namesAndParametersAreConfluents() throws IOException {
    String schema =
        proto3(
            """
            uint32 count = 1; Color color = 2;
            oneof contact { string email = 3; string phone = 4; }
            confluent.type.Decimal price = 5 [(confluent.field_meta) = {params: [{value: "6", key: "precision"}, {value: "2", key: "scale"}]}];
            int32 small = 6 [(confluent.field_meta).params = {key: "connect.type" value: "int16"}];
            """);

    SchemaAndValue read = read(schema, "phone: '' price {value: '\\017' scale: 1} small: -5");

    assertThat(text(read))
        .isEqualTo("{contact_0={email=null, phone=}, count=0, color=RED, price=1.50, small=-5}");
    assertThat(read.schema().name()).isEqualTo("M");
    assertThat(read.schema().field("contact_0").schema().name())
        .isEqualTo("io.confluent.connect.protobuf.Union.contact");
    assertThat(read.schema().field("count").schema().parameters())
        .isEqualTo(
            Map.of(
                "io.confluent.connect.protobuf.Tag",
                "1",
                "io.confluent.connect.protobuf.Type",
                "uint32"));
    assertThat(read.schema().field("color").schema().parameters())
        .containsEntry("io.confluent.connect.protobuf.Enum.GREEN", "1");
    assertThat(read.schema().field("price").schema().parameters())
        .containsEntry("connect.decimal.precision", "6");
    assertThat(read.schema().field("small").schema().type()).isEqualTo(Schema.Type.INT16);
    assertBad(() -> readUnchecked(schema, "price {value: '\\017' scale: 3}"), "$.price", "rounded");
    assertBad(() -> readUnchecked(schema, "small: 40000"), "$.small", "16 bits");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          flatten.unions=true | oneof o { int32 a = 1; Pair b = 2; } | a: 0 | {a=0, b=null}
          generate.index.for.unions=false | oneof o { int32 a = 1; } | a: 1 | {o={a=1}}
          schema=b INT | oneof o { int32 a = 1; int32 b = 2; } | b: 1 | {b=1}
          int.for.enums=true | Color c = 1; | c: BACK | {c=-1}
          wrapper.for.nullables=false | google.protobuf.BoolValue b = 1; | b {} | {b={value=false}}
          protobuf.time.precision=MilliSeconds | google.protobuf.Timestamp t = 1; | t {nanos: 1999999} | {t=1970-01-01T00:00:00.001Z}
          schema=N STRING, t TIMESTAMP, x INT | uint64 n = 1; google.protobuf.Timestamp t = 2; | n: 7 t {seconds: 1} | {N=7, t=1970-01-01T00:00:01Z, x=null}
          """)
  void optionChangesTheMapping(String option, String fields, String given, String value)
      throws IOException {
    assertThat(text(read(proto3(fields), given, option))).isEqualTo(value);
  }

  @Test
  void proto2HasPresenceDefaultsAndRequiredFields() throws IOException {
    String schema =
        "message M { required int32 id = 1; optional int32 n = 2 [default = 0x10]; optional string"
            + " s = 3 [default = 'a']; repeated int32 loose = 4; repeated int32 tight = 5 [packed ="
            + " true]; extensions 100 to max; }";
    Converter converter = converter(schema);
    byte[] message = message(schema, "id: 0 loose: [1, 2] tight: [3, 4]");

    SchemaAndValue read = converter.toConnectData(TOPIC, message);

    assertThat(text(read)).isEqualTo("{id=0, n=null, s=null, loose=[1, 2], tight=[3, 4]}");
    assertThat(converter.fromConnectData(TOPIC, read.schema(), read.value())).isEqualTo(message);
    assertThat(text(read(schema, "id: 1", "optional.for.proto2=false")))
        .startsWith("{id=1, n=16, s=a,");
    assertBad(() -> readUnchecked(schema, "n: 1"), "$.id", "required");
    assertBad(() -> converter.fromConnectData(TOPIC, null, Map.of("n", 1)), "$.id", "required");
  }

  @Test
  void concatenatedMessagesAreMerged() throws IOException {
    String schema =
        proto3("Pair p = 1; repeated int32 r = 2; oneof o { int32 a = 3; int32 b = 4; }");
    String both =
        hex(message(schema, "p {a: 1} r: 1 a: 1")) + hex(message(schema, "p {b: 2} b: 2")) + "1005";

    assertThat(text(converter(schema).toConnectData(TOPIC, bytes(both))))
        .isEqualTo("{o_0={a=null, b=2}, p={a=1, b=2}, r=[1, 5]}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int32 | 088080808010 | 32 bits
          uint32 | 08ffffffffffffffffff01 | 32 unsigned bits
          sint32 | 088a80808020 | 32 bits
          message PEntry { int32 key = 1; int32 value = 2; } repeated PEntry | 0a0208010a020801 | comes twice
          int32 | 0a0161 | another type
          string | 0a01ff | UTF-8
          string | 0a05ff | not valid Protobuf
          bytes | 0affffffff07 | not valid Protobuf
          google.type.Date | 0a021001 | outside 1 to 9999
          google.type.Date | 0a0608011002181e | whole and valid
          google.protobuf.Timestamp | 0a0708808080808020 | years 1 to 9999
          int32 | 000000000100 | set schema.registry.url
          """)
  void messageThatDoesNotFitIsABadRecord(String type, String message, String cause) {
    assertBad(
        () -> converter(proto3(type + " v = 1;")).toConnectData(TOPIC, bytes(message)), cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          uint32 v = 1; | {"v":-1} | 32 unsigned bits
          uint64 v = 1; | {"v":18446744073709551616} | 64 unsigned bits
          Color v = 1; | {"v":"BLUE"} | not a constant
          repeated int32 v = 1; | {"v":[1,null]} | $.v[1]: a Protobuf list cannot hold a null
          map<string, int32> v = 1; | {"v":{"a":null}} | map cannot hold a null
          oneof v { int32 a = 1; int32 b = 2; } | {"v_0":{"a":1,"b":1}} | more than one
          google.protobuf.Struct v = 1; | {"v":{"n":9007199254740993}} | more digits
          google.protobuf.Timestamp v = 1; | {"v":"infinity"} | years 1 to 9999
          int32 v = 1; | {"w":1} | unknown.fields
          """)
  void valueThatDoesNotFitIsABadRecord(String fields, String json, String cause) {
    assertBad(() -> converter(proto3(fields)).fromConnectData(TOPIC, null, Json.read(json)), cause);
  }

  @Test
  void schemalessValuesAreFittedAsPeopleWriteThem() throws IOException {
    String schema =
        proto3(
            "Color c = 1; google.protobuf.Timestamp t = 2; uint64 n = 3; google.protobuf.Duration d"
                + " = 4; google.type.Date day = 5;");
    Object row =
        Json.read(
            "{\"C\":\"green\",\"t\":\"1970-01-01"
                + " 00:00:01.5\",\"n\":\"12\",\"d\":\"1.5s\",\"day\":\"2024/3/1\"}");

    assertThat(converter(schema).fromConnectData(TOPIC, null, row))
        .isEqualTo(
            message(
                schema,
                "c: GREEN t {seconds: 1 nanos: 500000000} n: 12 d {seconds: 1 nanos: 500000000} day"
                    + " {year: 2024 month: 3 day: 1}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          google.protobuf.Timestamp | 1700000000 | v {seconds: 1700000000}
          google.type.TimeOfDay | 3600 | v {hours: 1}
          google.protobuf.Duration | "P0Y0M1DT0H0M4S" | v {seconds: 86404}
          confluent.type.Decimal | 1.5 | v {value: '\\017' precision: 2 scale: 1}
          """)
  void plainValueIsWrittenToAWellKnownType(String type, String json, String expected)
      throws IOException {
    String schema = proto3(type + " v = 1;");

    assertThat(
            converter(schema, "epoch.unit=seconds")
                .fromConnectData(TOPIC, null, Map.of("v", Json.read(json))))
        .isEqualTo(message(schema, expected));
  }

  @Test
  void nullStaysNullInAFieldThatHasNoPresence() {
    Converter converter =
        converter(
            "\uFEFF" + proto3("int32 a = 1; repeated int32 l = 2;"), "protobuf.message.name=.M");

    assertThat(
            text(converter.toConnectData(TOPIC, converter.fromConnectData(TOPIC, null, Map.of()))))
        .isEqualTo("{a=null, l=null}");
  }

  /** As ksqlDB's PROTOBUF_NOSR, whose producers leave a zero out. */
  @Test
  void columnsAloneTellAZeroFromANull() throws IOException {
    Converter converter = protobuf("schema=id BIGINT, name STRING, tags ARRAY<INT>");
    String schema = proto3("int64 id = 1; string name = 2; repeated int32 tags = 3;");
    byte[] withNulls = converter.fromConnectData(TOPIC, null, Map.of("id", 4));

    assertThat(text(converter.toConnectData(TOPIC, message(schema, "name: 'a'"))))
        .isEqualTo("{id=0, name=a, tags=[]}");
    assertThat(text(converter.toConnectData(TOPIC, withNulls)))
        .isEqualTo("{id=4, name=null, tags=null}");
    assertThat(
            DynamicMessage.parseFrom(
                    ProtoFiles.parse(schema, Map.of()).getMessageTypes().get(0), withNulls)
                .getAllFields()
                .values())
        .containsExactly(4L);
  }

  private static void readUnchecked(String schema, String textFormat) {
    try {
      read(schema, textFormat);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
