package io.tenon.connect.converters;

import static io.tenon.connect.converters.Fixtures.assertBad;
import static io.tenon.connect.converters.Fixtures.avro;
import static io.tenon.connect.converters.Fixtures.bytes;
import static io.tenon.connect.converters.Fixtures.field;
import static io.tenon.connect.converters.Fixtures.json;
import static io.tenon.connect.converters.Fixtures.plain;
import static io.tenon.connect.converters.Fixtures.readJson;
import static io.tenon.connect.converters.Fixtures.record;
import static io.tenon.connect.converters.Fixtures.registered;
import static io.tenon.connect.converters.Fixtures.registry;
import static io.tenon.connect.converters.Fixtures.struct;
import static io.tenon.connect.converters.Fixtures.text;
import static io.tenon.connect.converters.Fixtures.topic;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Any Connect data survives a round trip. A truncated message is always a bad record. A message
 * with a changed byte is either a bad record or is read as the value that it now encodes.
 */
class RoundTripTest {
  private static final int MUTATIONS = 35;
  private static final int TRUNCATIONS = 5;
  private static final int SCHEMA_ID_LENGTH = 5;
  private static final String JSON_IS_CUT = "(?s).*(ends too early|is not valid JSON).*";
  private static final String AVRO_IS_CUT = "(?s).*(ends before its value|claims a length).*";

  private static final String DECLARED_SCHEMA =
      "schema=a INT, b DECIMAL(6,2), c TIMESTAMP, d DATE, e TIME, f BYTES, g"
          + " MAP<INT,ARRAY<DOUBLE>>, h STRUCT<i BOOLEAN, j STRING>";
  private static final String DECLARED_MESSAGE =
      """
      {"a":"12","b":1.5e1,"c":"2024-02-29T10:00:00.5+01:00","d":19000,"e":"10:00:01","f":"AP8=","g":{"1":[0.0,1e10]},"h":{"I":true,"j":[1]}}\
      """;
  private static final String DECLARED_ROW =
      "{a=12, b=15.00, c=2024-02-29T09:00:00.500Z, d=2022-01-08T00:00:00Z, e=1970-01-01T10:00:01Z,"
          + " f=0x00ff, g={1=[0.0, 1.0E10]}, h={i=true, j=[1]}}";

  private static final String AVRO_SCHEMA =
      "avro.schema="
          + record(
              "Row", field("a", "'boolean'"), field("b", "['null','int']"), field("c", "'string'"));

  private final String topic = topic();
  private final Converter registered = registered();

  @Provide
  Arbitrary<SchemaAndValue> data() {
    return RandomData.any();
  }

  @Property(seed = "4", tries = 250)
  void avroKeepsDataAndAgreesWithAvrosOwnReader(
      @ForAll("data") SchemaAndValue data, @ForAll Random random) {
    String ownTopic = topic();
    Struct row = struct("Row", "v", data.schema(), data.value());

    byte[] message = registered.fromConnectData(ownTopic, row.schema(), row);
    SchemaAndValue read = registered.toConnectData(ownTopic, message);
    Function<byte[], Object> reference = throughAvrosOwn(registry().latest(ownTopic + "-value"));

    assertThat(read.schema().fields()).isEqualTo(row.schema().fields());
    assertThat(plain(read)).isEqualTo(plain(row));
    assertThat(reference.apply(message)).isEqualTo(plain(row));
    assertTruncationsAreRefused(
        registered, ownTopic, message, SCHEMA_ID_LENGTH, random, AVRO_IS_CUT);
    mutate(registered, ownTopic, message, SCHEMA_ID_LENGTH, random)
        .forEach((damaged, value) -> assertThat(value).isEqualTo(reference.apply(damaged)));
  }

  @Property(seed = "5", tries = 400)
  void envelopeKeepsData(@ForAll("data") SchemaAndValue data, @ForAll Random random) {
    Converter writer = json("schemas.enable=true");
    byte[] message = writer.fromConnectData(topic, data.schema(), data.value());

    for (Converter reader : List.of(writer, json())) {
      assertThat(plain(reader.toConnectData(topic, message))).isEqualTo(plain(data));
      assertTruncationsAreRefused(reader, topic, message, 1, random, JSON_IS_CUT);
      mutate(reader, topic, message, 0, random);
    }
  }

  @Property(seed = "6", tries = 400)
  void declaredJsonSurvivesDamage(@ForAll Random random) {
    Converter converter = json(DECLARED_SCHEMA);
    byte[] message = DECLARED_MESSAGE.getBytes(UTF_8);

    assertThat(text(converter.toConnectData(topic, message))).isEqualTo(DECLARED_ROW);
    assertTruncationsAreRefused(converter, topic, message, 1, random, JSON_IS_CUT);
    mutate(converter, topic, message, 0, random);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "12"  | "13"  | a=12    | a=13
          "a"   | "A"   | a=12    | a=12
          "a"   | "z"   | a=12    | a=null
          1.5e1 | 1.5e3 | b=15.00 | b=1500.00
          +01   | -01   | T09:    | T11:
          19000 | 19001 | 01-08   | 01-09
          AP8=  | AQ8=  | 0x00ff  | 0x010f
          [1]   | "1"   | j=[1]   | j=1
          """)
  void changedJsonThatIsStillValidChangesOnlyItsField(
      String original, String changed, String before, String after) {
    assertThat(text(readJson(json(DECLARED_SCHEMA), DECLARED_MESSAGE.replace(original, changed))))
        .isEqualTo(DECLARED_ROW.replace(before, after));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "12"      | "1x"      | $.a      | expected a number
          1.5e1     | 1.5e4     | $.b      | more digits than DECIMAL(6,2)
          1.5e1     | 1.501     | $.b      | would have to be rounded
          02-29     | 02-30     | $.c      | no such date
          "10:00:01 | "10:60:01 | $.e      | no such time of day
          AP8=      | A!8=      | $.f      | base64
          {"1"      | {"x"      | $.g.x    | expected a number
          1e10      | 1e999     | $.g.1[1] | too large
          true      | tru       | $.h      | not valid JSON
          """)
  void changedJsonThatIsInvalidIsRefusedWithItsPathAndReason(
      String original, String changed, String path, String reason) {
    assertBad(
        () -> readJson(json(DECLARED_SCHEMA), DECLARED_MESSAGE.replace(original, changed)),
        path,
        reason);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          01 0254 046869 | {a=true, b=42, c=hi}
          00 0254 046869 | {a=false, b=42, c=hi}
          01 0255 046869 | {a=true, b=-43, c=hi}
          01 00   046869 | {a=true, b=null, c=hi}
          01 0254 04c3a9 | {a=true, b=42, c=é}
          """)
  void changedAvroThatIsStillValidIsRead(String message, String row) {
    assertThat(text(avro(AVRO_SCHEMA).toConnectData(topic, bytes(message)))).isEqualTo(row);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          02 0254 046869 | $.a: a boolean's byte is neither 0 nor 1
          01 0454 046869 | $.b: the union has nothing at index 2
          01 0254 066869 | $.c: the message claims a length of 3 with 2 bytes left
          01 0254 0468ff | $.c: expected text, found bytes that are not UTF-8
          01 0254 026869 | 1 bytes follow the value
          01 0254        | the message ends before its value does
          """)
  void changedAvroThatIsInvalidIsRefusedWithItsReason(String message, String reason) {
    assertBad(() -> avro(AVRO_SCHEMA).toConnectData(topic, bytes(message)), reason);
  }

  @Test
  void avroBlockWithAnImpossibleSizeIsRefused() {
    Converter converter = avro("avro.schema={\"type\":\"array\",\"items\":\"int\"}");

    assertThat(text(converter.toConnectData(topic, bytes("01 02 54 00")))).isEqualTo("[42]");
    assertBad(() -> converter.toConnectData(topic, bytes("01 03 54 00")), "a length of -2");
    assertBad(() -> converter.toConnectData(topic, bytes("01 7e 54 00")), "a length of 63");
  }

  /**
   * Returns a function that decodes a message with Avro's own reader, encodes the datum with Avro's
   * own writer, and reads the result with a converter.
   */
  private Function<byte[], Object> throughAvrosOwn(String schema) {
    org.apache.avro.Schema parsed = new org.apache.avro.Schema.Parser().parse(schema);
    Converter converter = avro("avro.schema=" + schema);
    return message -> {
      byte[] body = Arrays.copyOfRange(message, SCHEMA_ID_LENGTH, message.length);
      ByteArrayOutputStream encoded = new ByteArrayOutputStream();
      Encoder out = EncoderFactory.get().blockingBinaryEncoder(encoded, null);
      try {
        Object datum =
            new GenericDatumReader<>(parsed)
                .read(null, DecoderFactory.get().binaryDecoder(body, null));
        new GenericDatumWriter<>(parsed).write(datum, out);
        out.flush();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return plain(converter.toConnectData(topic, encoded.toByteArray()));
    };
  }

  private static void assertTruncationsAreRefused(
      Converter converter,
      String topic,
      byte[] message,
      int shortest,
      Random random,
      String reason) {
    for (int i = 0; i < TRUNCATIONS && message.length > shortest; i++) {
      byte[] truncated = Arrays.copyOf(message, random.nextInt(shortest, message.length));
      assertBad(() -> converter.toConnectData(topic, truncated), topic).hasMessageMatching(reason);
    }
  }

  /**
   * Reads copies of the message that each have one byte changed, and returns the accepted copies
   * with their values. Each copy must be a bad record or give a value that is valid for its schema.
   * No copy may change how the converter reads the intact message afterwards.
   */
  private static Map<byte[], Object> mutate(
      Converter converter, String topic, byte[] message, int from, Random random) {
    Object intact = plain(converter.toConnectData(topic, message));
    Map<byte[], Object> accepted = new IdentityHashMap<>();
    for (int i = 0; i < MUTATIONS + TRUNCATIONS && message.length > from; i++) {
      int at = random.nextInt(from, message.length);
      byte[] damaged = Arrays.copyOf(message, i < MUTATIONS ? message.length : at + 1);
      damaged[at] = i % 2 == 0 ? (byte) random.nextInt() : message[random.nextInt(message.length)];
      try {
        SchemaAndValue read = converter.toConnectData(topic, damaged);
        if (read.schema() != null && read.value() != null) {
          assertThatCode(() -> ConnectSchema.validateValue(read.schema(), read.value()))
              .doesNotThrowAnyException();
        }
        accepted.put(damaged, plain(read));
      } catch (DataException refusal) {
        assertThat(refusal).hasMessageStartingWith("Reading a value of " + topic);
      }
      assertThat(plain(converter.toConnectData(topic, message))).isEqualTo(intact);
    }
    return accepted;
  }
}
