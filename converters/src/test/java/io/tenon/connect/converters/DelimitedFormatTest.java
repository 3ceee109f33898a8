package io.tenon.connect.converters;

import static io.tenon.connect.converters.Fixtures.TOPIC;
import static io.tenon.connect.converters.Fixtures.assertBad;
import static io.tenon.connect.converters.Fixtures.assertFatal;
import static io.tenon.connect.converters.Fixtures.configured;
import static io.tenon.connect.converters.Fixtures.struct;
import static io.tenon.connect.converters.Fixtures.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DelimitedFormatTest {
  private static final String THREE = "schema=a STRING, n INT, z STRING";

  private static Converter delimited(String... options) {
    return configured(new DelimitedFormatConverter(), false, options);
  }

  private static SchemaAndValue read(Converter converter, String line) {
    return converter.toConnectData(TOPIC, line.getBytes(UTF_8));
  }

  private static String write(Converter converter, Schema schema, Object value) {
    return new String(converter.fromConnectData(TOPIC, schema, value), UTF_8);
  }

  @Test
  void everyTypeIsReadAndWrittenAgain() {
    Converter converter =
        delimited(
            "schema=ok BOOLEAN, n INT, id BIGINT, r DOUBLE, p DECIMAL(6,2), s STRING, b BYTES,"
                + " d DATE, t TIME, at TIMESTAMP");
    String line = "true,-1,9007199254740993,0.25,4.50,é x,AP8=,19000,1000,1700000000123";
    SchemaAndValue row = read(converter, line);
    assertThat(text(row))
        .isEqualTo(
            "{ok=true, n=-1, id=9007199254740993, r=0.25, p=4.50, s=é x, b=0x00ff,"
                + " d=2022-01-08T00:00:00Z, t=1970-01-01T00:00:01Z, at=2023-11-14T22:13:20.123Z}");
    assertThat(write(converter, row.schema(), row.value())).isEqualTo(line);
    assertThat(write(delimited(), row.schema(), row.value())).isEqualTo(line);
    assertThat(
            text(
                read(
                    converter,
                    "True, -1 ,9007199254740993,2.5e-1,4.5,é x,\\x00ff,2022-01-08,00:00:01,"
                        + "2023-11-14 22:13:20.123")))
        .isEqualTo(text(row));
  }

  @Test
  void linesAreReadAsProducersWriteThem() {
    Converter converter = delimited(THREE);
    Map.of(
            ",,", "{a=null, n=null, z=null}",
            "\"\",\"\",\"\"", "{a=, n=null, z=}",
            "\"\",1,", "{a=, n=1, z=null}",
            "x,1,\"\"\r\n", "{a=x, n=1, z=}",
            "\"x\",\"1\",\r\n", "{a=x, n=1, z=null}",
            "\uFEFF\"x,y\",1,z\n", "{a=x,y, n=1, z=z}",
            "\"say \"\"hi\"\"\",1,\"a\r\nb\"", "{a=say \"hi\", n=1, z=a\r\nb}",
            "#5\" nail,1,C:\\", "{a=#5\" nail, n=1, z=C:\\}",
            " x ,1,null", "{a= x , n=1, z=null}")
        .forEach((line, row) -> assertThat(text(read(converter, line))).as(line).isEqualTo(row));
  }

  @ParameterizedTest
  @CsvSource({"SPACE,32", "tab,9", "|,124", ";,59", "\\u0001,1", "§,167", "-,45"})
  void otherDelimiters(String option, int code) {
    Converter converter = delimited(THREE, "delimiter=" + option);
    String line = "\"a_b\"__c,d".replace('_', (char) code);
    SchemaAndValue row = read(converter, line);
    assertThat(text(row)).isEqualTo("{a=a" + (char) code + "b, n=null, z=c,d}");
    assertThat(write(converter, row.schema(), row.value())).isEqualTo(line);
  }

  @Test
  void keyAndValueTakeTheirOwnColumns() {
    String schema = "schema=org BIGINT KEY, id BIGINT KEY, name STRING, age INT";
    assertThat(text(read(configured(new DelimitedFormatConverter(), true, schema), "7,8")))
        .isEqualTo("{org=7, id=8}");
    assertThat(text(read(delimited(schema), "ann,30"))).isEqualTo("{name=ann, age=30}");
    assertThat(read(delimited("schema=BIGINT"), "7").value()).isEqualTo(7L);
  }

  @Test
  void rowOfOneNullIsNoTombstone() {
    Converter converter = delimited("schema=a STRING");
    SchemaAndValue row = read(converter, "");
    assertThat(text(row)).isEqualTo("{a=null}");
    assertThat(write(converter, row.schema(), row.value())).isEmpty();
    assertThat(converter.fromConnectData(TOPIC, row.schema(), null)).isNull();
    assertThat(converter.toConnectData(TOPIC, null).value()).isNull();
  }

  @Test
  void badLinesSayWhy() {
    Converter converter = delimited(THREE);
    assertBad(() -> read(converter, "x;1;z"), "has 1 field,", "delimiter");
    assertBad(() -> read(converter, "x,1,y,z"), "has 4 fields", "unknown.fields=ignore");
    assertBad(() -> read(converter, "x,1,z\nx,2,z"), "several lines");
    assertBad(() -> read(converter, "x,1,\"z"), "not closed");
    assertBad(() -> read(converter, "\"x\"y,1,z"), "after its closing quote");
    assertBad(() -> read(converter, "x,2147483648,z"), "$.n");
    assertBad(() -> converter.toConnectData(TOPIC, new byte[] {-1, ',', ','}), "UTF-8");
    assertThat(text(read(delimited(THREE, "unknown.fields=ignore"), "x,1,y,z")))
        .isEqualTo("{a=x, n=1, z=y}");
  }

  @Test
  void mistakesInOptionsAreRefused() {
    for (String option :
        List.of("delimiter=\t", "delimiter=||", "delimiter=\"", "schema=a ARRAY<INT>")) {
      assertThatThrownBy(() -> delimited(option)).isInstanceOf(ConfigException.class);
    }
    assertFatal(() -> read(delimited(), "x"), "option schema");
    assertFatal(() -> write(delimited(), null, Map.of("a", 1, "b", 2)), "option schema");
  }

  @Test
  void rowsAreWrittenInTheDeclaredOrder() {
    assertThat(write(delimited(THREE), null, Map.of("z", List.of(1, 2), "N", 5L)))
        .isEqualTo(",5,\"[1,2]\"");
    Struct change =
        struct("row", "at", SchemaBuilder.int64().name("io.debezium.time.MicroTimestamp"), 1L);
    assertThat(write(delimited(), change.schema(), change)).isEqualTo("1970-01-01T00:00:00.000001");
  }

  @Test
  void anyTextSurvivesAndAnyLineIsReadOrRefused() {
    Random random = new Random(25);
    for (String delimiter : List.of(",", "SPACE", "TAB")) {
      Converter converter = delimited("schema=a STRING, z STRING", "delimiter=" + delimiter);
      for (int i = 0; i < 3000; i++) {
        Map<String, String> row = new LinkedHashMap<>();
        row.put("a", random.nextInt(5) == 0 ? null : noise(random));
        row.put("z", random.nextInt(5) == 0 ? null : noise(random));
        String line = write(converter, null, row);
        assertThat(Fixtures.plain(read(converter, line))).as(line).isEqualTo(row);
        try {
          assertThat(read(converter, noise(random) + noise(random)).value()).isNotNull();
        } catch (DataException e) {
          assertThat(e).hasMessageStartingWith("Reading a value");
        }
      }
    }
  }

  private static String noise(Random random) {
    String alphabet = "a,\" \t\r\n\\#\0\uFEFFé";
    StringBuilder text = new StringBuilder();
    random
        .ints(random.nextInt(5), 0, alphabet.length())
        .forEach(i -> text.append(alphabet.charAt(i)));
    return text.toString();
  }
}
