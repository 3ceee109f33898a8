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
import static io.tenon.connect.converters.Fixtures.topic;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The tests' heap is 128 MB. */
@Timeout(60)
class BadInputTest {
  private static final String TWO_GIGABYTES = "feffffff0f";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          'long'                              | 80                     | ends before
          'double'                            | 0000                   | ends before
          'long'                              | ffffffffffffffffffffff | not valid Avro
          'int'                               | ffffffff7f             | more than 32 bits
          'int'                               | 0202                   | 1 bytes follow
          'boolean'                           | 02                     | neither 0 nor 1
          'string'                            | HUGE                   | claims a length of 2147483647
          'string'                            | 01                     | claims a length of -1
          'string'                            | 04c328                 | UTF-8
          ['null','bytes']                    | 02HUGE                 | claims a length
          ['null','int']                      | 04                     | nothing at index 2
          {'type':'array','items':'long'}     | HUGE02                 | claims more values
          {'type':'array','items':'null'}     | HUGE00                 | claims more values
          {'type':'map','values':'null'}      | HUGE00                 | claims more values
          {'type':'fixed','name':'F','size':2000000000} | 00           | claims a length
          {'type':'enum','name':'E','symbols':['A']}    | 02           | nothing at index 1
          {'type':'int','connect.type':'int8'}          | 8002         | outside -128 to 127
          {'type':'bytes','logicalType':'decimal','precision':1,'scale':999999999} | 01 | scale
          {'type':'record','name':'R','fields':[{'name':'r','type':'R'}]} | ~~ | nested more than 100 deep
          """)
  void avroIsRefused(String schema, String body, String problem) {
    String topic = topic();
    int id = registry().register(topic + "-value", schema.replace('\'', '"'));

    assertBad(
        () -> registered().toConnectData(topic, framed(id, body.replace("HUGE", TWO_GIGABYTES))),
        problem);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                                   | ends before its schema's id
          000000                               | ends before its schema's id
          7b226964223a317d                     | starts with byte 0x7b, not the magic byte
          007fffff0002                         | has no schema of id 2147483392
          00ffffffff02                         | has no schema of id -1
          010101010101010101010101010101010102 | has no schema of GUID
          """)
  void framingIsRefused(String message, String problem) {
    assertBad(() -> registered().toConnectData(TOPIC, bytes(message)), problem);
  }

  @Test
  void recordsThatTakeNoBytesCannotMultiply() {
    String schema = record("R0");
    for (int level = 1; level < 40; level++) {
      schema = record("R" + level, field("a", schema), field("b", "'R" + (level - 1) + "'"));
    }
    Converter converter = avro("avro.schema=" + schema);

    assertBad(() -> converter.toConnectData(TOPIC, new byte[0]), "claims more values");
  }

  static Stream<Arguments> badJson() {
    return Stream.of(
            List.of("{\"id\": 1", "ends too early"),
            List.of("{\"id\": \"a", "ends too early"),
            List.of("{id: 1}", "not valid JSON"),
            List.of("{\"id\": 1} {}", "more text after"),
            List.of("{\"id\":" + "[".repeat(1_000_000), "nested more than 100 deep"),
            List.of("{\"other\":" + "{\"a\":".repeat(200_000), "nested more than 100 deep"),
            List.of("{\"id\":" + "9".repeat(1_000_000) + "}", "10000 digits"))
        .flatMap(
            bad ->
                Stream.of("schema=", "schema=id STRING")
                    .map(
                        schema -> arguments(schema, Named.of(bad.get(1), bad.get(0)), bad.get(1))));
  }

  @ParameterizedTest
  @MethodSource("badJson")
  void jsonIsRefused(String schema, String message, String problem) {
    assertBad(() -> readJson(json(schema), message), problem);
  }

  @Test
  void envelopesSchemaHasALimitToo() {
    String message = "{\"schema\":" + "{\"type\":\"array\",\"items\":".repeat(50_000);

    assertBad(() -> readJson(json("schemas.enable=true"), message), "nested more than");
  }

  @Test
  void valueThatHoldsItselfIsNotWritten() {
    List<Object> loop = new ArrayList<>();
    loop.add(loop);

    assertBad(() -> json().fromConnectData(TOPIC, null, loop), "nested more than 100 deep");
    assertBad(() -> registered().fromConnectData(topic(), null, loop), "nested more than 100 deep");
  }

  @Test
  void smallEnvelopeCannotBuildAHugeValue() {
    String wide =
        IntStream.range(0, 1000)
            .mapToObj(i -> "{'type':'int8','optional':true,'field':'f" + i + "'}")
            .collect(joining(",", "{'type':'struct','fields':[", "]}"));
    String fine =
        "{'type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'9000'}}";

    Map.of(wide, "{}", fine, "1")
        .forEach(
            (items, item) -> {
              String message =
                  "{'schema':{'type':'array','items':"
                      + items
                      + "},'payload':["
                      + (item + ",").repeat(100_000)
                      + item
                      + "]}";
              assertBad(
                  () -> readJson(json("schemas.enable=true"), message.replace('\'', '"')),
                  "claims more values");
            });
  }
}
