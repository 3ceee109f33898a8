package io.tenon.connect.converters;

import static io.tenon.connect.converters.Fixtures.TOPIC;
import static io.tenon.connect.converters.Fixtures.assertBad;
import static io.tenon.connect.converters.Fixtures.plain;
import static io.tenon.connect.converters.Fixtures.protobuf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.TextFormat;
import io.tenon.connect.converters.protobuf.schema.ProtoFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Damaged and oversized messages and schemas are refused, quickly and in a small heap. */
class ProtobufLimitsTest {
  private static final String SCHEMA =
      """
      syntax = "proto3";
      import "google/protobuf/struct.proto"; import "google/protobuf/timestamp.proto"; import "confluent/type/decimal.proto";
      message M {
        M next = 1; repeated sint64 numbers = 2; map<string, M> named = 3; optional uint64 big = 4;
        oneof pick { string text = 5; Kind kind = 6; }
        google.protobuf.Value any = 7; google.protobuf.Timestamp at = 8;
        confluent.type.Decimal price = 9 [(confluent.field_meta) = {params: [{key: "scale", value: "2"}]}];
        enum Kind { A = 0; B = 1; }
      }
      """;
  private static final String VALUE =
      """
      next {big: 1 kind: B} numbers: [1, -300] named {key: 'k' value {text: 'é'}} any {list_value {values {bool_value: true}}}
      at {seconds: 5 nanos: 6} price {value: '\\001' scale: 2}
      """;

  private final Converter converter = protobuf("protobuf.schema=" + SCHEMA);

  /** Whatever is read must be what the library reads: both agree on the message's normal form. */
  @Test
  void damagedMessageIsReadAsTheLibraryReadsItOrIsABadRecord() throws IOException {
    Descriptor type = ProtoFiles.parse(SCHEMA, Map.of()).getMessageTypes().get(0);
    DynamicMessage.Builder sample = DynamicMessage.newBuilder(type);
    TextFormat.merge(VALUE, sample);
    Random random = new Random(1);
    int accepted = 0;
    for (int i = 0; i < 10_000; i++) {
      byte[] message = damaged(sample.build().toByteArray(), random);
      SchemaAndValue read;
      try {
        read = converter.toConnectData(TOPIC, message);
      } catch (DataException e) {
        continue;
      }
      accepted++;
      byte[] normal = DynamicMessage.parseFrom(type, message).toByteArray();
      assertThat(plain(read)).isEqualTo(plain(converter.toConnectData(TOPIC, normal)));
    }
    assertThat(accepted).isBetween(500, 9_000);
  }

  @Test
  void damagedSchemaWorksOrIsRefusedAtSubmission() {
    Random random = new Random(2);
    int refused = 0;
    for (int i = 0; i < 1_000; i++) {
      String text = new String(damaged(SCHEMA.getBytes(UTF_8), random), UTF_8);
      try {
        protobuf("protobuf.schema=" + text).toConnectData(TOPIC, new byte[0]);
      } catch (ConfigException | DataException e) {
        refused++;
      }
    }
    assertThat(refused).isBetween(500, 999);
  }

  @Test
  void valuesNestAHundredDeep() {
    Map<String, Object> value = Map.of();
    for (int depth = 1; depth < 100; depth++) {
      value = Map.of("next", value);
    }
    byte[] deepest = converter.fromConnectData(TOPIC, null, value);
    Map<String, Object> deeper = Map.of("next", value);
    byte[] longer =
        ByteBuffer.allocate(deepest.length + 3)
            .put(new byte[] {10, (byte) (deepest.length | 128), (byte) (deepest.length >> 7)})
            .put(deepest)
            .array();

    assertThat(converter.toConnectData(TOPIC, deepest).value()).isNotNull();
    assertBad(() -> converter.toConnectData(TOPIC, longer), "100 deep");
    assertBad(() -> converter.fromConnectData(TOPIC, null, deeper), "100 deep");
  }

  @Test
  void emptyMessagesCannotExpandToManyWideStructs() {
    String fields =
        IntStream.rangeClosed(2, 2_000)
            .mapToObj(n -> "optional int32 f" + n + " = " + n + ";")
            .collect(joining());
    Converter wide = protobuf("protobuf.schema=message M { repeated M more = 1; " + fields + "}");

    assertBad(
        () -> wide.toConnectData(TOPIC, "\n\0".repeat(200_000).getBytes(UTF_8)), "more values");
  }

  @ParameterizedTest
  @MethodSource("oversizedSchemas")
  void schemaPastALimitIsRefusedAtSubmission(String cause, String schema) {
    assertThatThrownBy(() -> protobuf("protobuf.schema=" + schema))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(cause);
  }

  static Stream<Object[]> oversizedSchemas() {
    return Stream.of(
        new Object[] {"100 deep", "message M {".repeat(50_000) + "}".repeat(50_000)},
        new Object[] {"100 deep", chain(101, "optional M%2$d a = 1;")},
        new Object[] {
          "100000 fields",
          "message M { "
              + IntStream.range(1, 400)
                  .mapToObj(n -> "optional E f" + n + " = " + n + ";")
                  .collect(joining())
              + IntStream.range(1, 400)
                  .mapToObj(n -> "C" + n + " = " + n + ";")
                  .collect(joining("", "} enum E {", "}"))
        },
        new Object[] {"100000 fields", chain(60, "optional M%2$d a = 1; optional M%2$d b = 2;")},
        new Object[] {"group", "message M { optional group G = 1 { optional int32 a = 2; } }"},
        new Object[] {"proto2 or proto3", "edition = \"2023\"; message M { int32 a = 1; }"},
        new Object[] {
          "no reference for the import of [a.proto]",
          "import \"a.proto\"; message M { optional A a = 1; }"
        });
  }

  private static String chain(int length, String fields) {
    return IntStream.range(0, length)
        .mapToObj(n -> String.format(Locale.ROOT, "message M%d {" + fields + "}", n, n + 1))
        .collect(joining("", "", "message M" + length + " {}"));
  }

  private static byte[] damaged(byte[] bytes, Random random) {
    for (int n = random.nextInt(3); n >= 0; n--) {
      bytes[random.nextInt(bytes.length)] =
          random.nextBoolean() ? (byte) random.nextInt() : bytes[random.nextInt(bytes.length)];
    }
    return random.nextInt(8) == 0 ? Arrays.copyOf(bytes, random.nextInt(bytes.length)) : bytes;
  }
}
