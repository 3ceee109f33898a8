package io.tenon.connect.converters;

import static io.tenon.connect.converters.Fixtures.TOPIC;
import static io.tenon.connect.converters.Fixtures.assertBad;
import static io.tenon.connect.converters.Fixtures.bytes;
import static io.tenon.connect.converters.Fixtures.configured;
import static io.tenon.connect.converters.Fixtures.hex;
import static io.tenon.connect.converters.Fixtures.kafka;
import static io.tenon.connect.converters.Fixtures.struct;
import static io.tenon.connect.converters.Fixtures.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class KafkaFormatTest {
  static Stream<Arguments> values() {
    return Stream.of(
            Stream.of(0, 1, -1, Integer.MIN_VALUE, Integer.MAX_VALUE).map(n -> arguments("INT", n)),
            Stream.of(0L, -1L, Long.MIN_VALUE, Long.MAX_VALUE).map(n -> arguments("bigint", n)),
            Stream.of(1.0, -0.0, Double.NaN, Double.MIN_VALUE, Double.NEGATIVE_INFINITY)
                .map(n -> arguments("DOUBLE", n)),
            Stream.of("", "İstanbul 😀", "\uFFFD").map(text -> arguments("VARCHAR", text)),
            Stream.of(new byte[0], bytes("00ff")).map(bytes -> arguments("BYTES", bytes)))
        .flatMap(values -> values);
  }

  @ParameterizedTest
  @MethodSource("values")
  @SuppressWarnings("unchecked")
  void bytesAreThoseOfKafkasOwnSerializer(String type, Object value) {
    Converter converter = kafka("schema=" + type);
    byte[] expected =
        Serdes.serdeFrom((Class<Object>) value.getClass()).serializer().serialize(TOPIC, value);

    SchemaAndValue read = converter.toConnectData(TOPIC, expected);

    assertThat(read.value()).isEqualTo(value);
    ConnectSchema.validateValue(read.schema(), read.value());
    assertThat(converter.fromConnectData(TOPIC, read.schema(), value)).isEqualTo(expected);
    assertThat(converter.fromConnectData(TOPIC, null, value)).isEqualTo(expected);
  }

  @Test
  void textIsTheDefault() {
    assertThat(kafka().toConnectData(TOPIC, bytes("6869")).value()).isEqualTo("hi");
  }

  @Test
  void namedColumnIsAStructOfOneField() {
    Converter converter = kafka("schema=id BIGINT");

    SchemaAndValue read = converter.toConnectData(TOPIC, bytes("000000000000002a"));

    assertThat(((Struct) read.value()).getInt64("id")).isEqualTo(42);
    assertThat(hex(converter.fromConnectData(TOPIC, read.schema(), read.value())))
        .isEqualTo("000000000000002a");
    assertThat(hex(converter.fromConnectData(TOPIC, null, Map.of("id", 42))))
        .isEqualTo("000000000000002a");
  }

  @Test
  void keyTakesTheKeyColumnOfAWholeList() {
    Converter converter =
        configured(new KafkaFormatConverter(), true, "schema=id INT KEY, a STRING, b STRING");

    assertThat(text(converter.toConnectData(TOPIC, bytes("00000007")))).isEqualTo("{id=7}");
  }

  @Test
  void nullRowAndNullColumnAreTombstones() {
    Converter converter = kafka("schema=id INT");
    Struct row = struct(null, "id", Schema.OPTIONAL_INT32_SCHEMA, null);

    assertThat(converter.fromConnectData(TOPIC, row.schema(), row)).isNull();
    assertThat(converter.fromConnectData(TOPIC, null, null)).isNull();
    assertThat(converter.toConnectData(TOPIC, null).value()).isNull();
  }

  @Test
  void bufferIsWrittenFromItsPositionAndLeftAsItWas() {
    ByteBuffer buffer = ByteBuffer.wrap(bytes("01020304"), 1, 2);

    assertThat(hex(kafka("schema=BYTES").fromConnectData(TOPIC, Schema.BYTES_SCHEMA, buffer)))
        .isEqualTo("0203");
    assertThat(buffer.position()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          schema=id INT, name STRING | holds a single field, and this has 2 columns; use JsonFormatConverter or AvroFormatConverter
          schema=BOOLEAN             | and no BOOLEAN
          schema=at TIMESTAMP        | and no TIMESTAMP
          schema=ARRAY<INT>          | and no ARRAY
          schema=id BIGNT            | at position 4
          wrap.single.value=true     | never wrapped
          """)
  void whatTheFormatCannotHoldIsRefused(String option, String problem) {
    assertThatThrownBy(() -> kafka(option))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(problem);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          INT    | 0000000000000001 | INT takes 4 bytes, and the message has 8
          BIGINT | 00000001         | BIGINT takes 8 bytes, and the message has 4
          DOUBLE | ''               | DOUBLE takes 8 bytes, and the message has 0
          STRING | c328             | UTF-8
          """)
  void wrongBytesAreABadRecord(String type, String message, String problem) {
    assertBad(
        () -> kafka("schema=" + type).toConnectData(TOPIC, bytes(message)),
        "Reading a value of orders",
        problem);
  }

  @Test
  void valueOfAnotherTypeIsABadRecord() {
    assertBad(() -> kafka("schema=INT").fromConnectData(TOPIC, null, 1L << 31), "does not fit");
    assertBad(() -> kafka("schema=INT").fromConnectData(TOPIC, null, "1"), "the value is a String");
    assertBad(
        () -> kafka().fromConnectData(TOPIC, null, Map.of("a", "x", "b", "y")), "single field");
    assertBad(() -> kafka().fromConnectData(TOPIC, null, "\ud800"), "Writing");
  }
}
