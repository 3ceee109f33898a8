package io.tenon.connect.converters;

import static io.tenon.connect.converters.Fixtures.TOPIC;
import static io.tenon.connect.converters.Fixtures.assertBad;
import static io.tenon.connect.converters.Fixtures.bytes;
import static io.tenon.connect.converters.Fixtures.configured;
import static io.tenon.connect.converters.Fixtures.field;
import static io.tenon.connect.converters.Fixtures.json;
import static io.tenon.connect.converters.Fixtures.readJson;
import static io.tenon.connect.converters.Fixtures.record;
import static io.tenon.connect.converters.Fixtures.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.value.ConnectType;
import java.util.List;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.api.Test;

/** Declared times with digits beyond milliseconds, in each format. */
class FineTimesTest {
  private static final String SCHEMA = "schema=at TIMESTAMP, opens TIME";
  private static final String FINE = "{\"at\":\"9999-12-31T23:59:59.999999999Z\",\"opens\":1000}";

  @Test
  void onlyAMessageThatNeedsItHasTheOtherSchema() {
    Converter converter = json(SCHEMA);
    SchemaAndValue before = readJson(converter, "{\"at\":1700000000123}");
    SchemaAndValue fine = readJson(converter, FINE);

    assertThat(text(fine)).isEqualTo("{at=9999-12-31T23:59:59.999999999Z, opens=00:00:01}");
    assertThat(ConnectType.of(before.schema().field("at").schema()))
        .isEqualTo(ConnectType.TIMESTAMP);
    assertThat(ConnectType.of(fine.schema().field("at").schema()))
        .isEqualTo(ConnectType.ISO_TIMESTAMP);
    assertBad(() -> readJson(converter, FINE.replace("1000", "true")), "$.opens");
    assertThat(readJson(converter, "{\"at\":1700000000123}")).isEqualTo(before);
    assertBad(() -> readJson(json(SCHEMA, "fine.times=fail"), FINE), "$.at", "fractional digits");
  }

  @Test
  void nestedAndBareTimes() {
    assertThat(
            text(
                readJson(
                    json(
                        "schema=o STRUCT<a ARRAY<TIMESTAMP>, m MAP<TIME,INT>, n INT>",
                        "epoch.unit=microseconds"),
                    "{\"o\":{\"a\":[1700000000000001,null],\"m\":{\"09:00:00.000001\":1},\"n\":2}}")))
        .isEqualTo("{o={a=[2023-11-14T22:13:20.000001Z, null], m={09:00:00.000001=1}, n=2}}");
    assertThat(
            text(readJson(json("schema=at TIME", "wrap.single.value=false"), "\"09:00:00.0001\"")))
        .isEqualTo("{at=09:00:00.000100}");
    assertThat(text(readJson(json("schema=TIME"), "\"09:00:00.0001\"")))
        .isEqualTo("09:00:00.000100");
  }

  @Test
  void avroAndProtobuf() {
    String avro =
        record(
            "Row",
            field("at", "{'type':'long','logicalType':'timestamp-micros'}"),
            field("opens", "{'type':'long','logicalType':'time-micros'}"));
    String expected = "{at=1970-01-01T00:00:00.000001Z, opens=00:00:00.000002}";
    assertThat(
            text(Fixtures.avro(SCHEMA, "avro.schema=" + avro).toConnectData(TOPIC, bytes("02 04"))))
        .isEqualTo(expected);

    String proto =
        "syntax = 'proto3'; import 'google/protobuf/timestamp.proto'; import"
            + " 'google/type/timeofday.proto'; message Row { google.protobuf.Timestamp at = 1;"
            + " google.type.TimeOfDay opens = 2; }";
    for (String text : List.of(proto.replace('\'', '"'), "")) {
      Converter protobuf =
          configured(new ProtobufFormatConverter(), false, SCHEMA, "protobuf.schema=" + text);
      assertThat(text(protobuf.toConnectData(TOPIC, bytes("0a0310e807 120320d00f"))))
          .isEqualTo(expected);
    }
  }

  @Test
  void writingKeepsTheDigitsOrRefusesTheRecord() {
    SchemaAndValue fine = readJson(json(SCHEMA), FINE);
    String plain = Fixtures.writeJson(json(), fine.schema(), fine.value());

    assertThat(readJson(json(SCHEMA), plain)).isEqualTo(fine);
    for (Converter converter : List.of(json(SCHEMA), Fixtures.registered())) {
      assertBad(
          () -> converter.fromConnectData(Fixtures.topic(), fine.schema(), fine.value()),
          "$.at",
          "fractional digits");
    }
  }
}
