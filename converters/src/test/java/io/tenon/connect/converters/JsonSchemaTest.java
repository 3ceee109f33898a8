package io.tenon.connect.converters;

import static io.tenon.connect.converters.Fixtures.TOPIC;
import static io.tenon.connect.converters.Fixtures.assertBad;
import static io.tenon.connect.converters.Fixtures.bytes;
import static io.tenon.connect.converters.Fixtures.framed;
import static io.tenon.connect.converters.Fixtures.json;
import static io.tenon.connect.converters.Fixtures.readJson;
import static io.tenon.connect.converters.Fixtures.struct;
import static io.tenon.connect.converters.Fixtures.text;
import static io.tenon.connect.converters.Fixtures.writeJson;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** JSON by the option {@code schema}. */
class JsonSchemaTest {
  private static final String ORDER = "schema=id BIGINT, items ARRAY<STRUCT<sku STRING, qty INT>>";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          BOOLEAN          | true                          | true
          BOOLEAN          | "FALSE"                       | false
          INT              | -2147483648                   | -2147483648
          INT              | " 12 "                        | 12
          INT              | 12.0                          | 12
          INT              | 1e2                           | 100
          INT              | 007                           | 7
          BIGINT           | "9007199254740993"            | 9007199254740993
          BIGINT           | 9007199254740993.0            | 9007199254740993
          DOUBLE           | 1                             | 1.0
          DOUBLE           | "1.5"                         | 1.5
          DOUBLE           | -0.0                          | -0.0
          DOUBLE           | "NaN"                         | NaN
          DOUBLE           | -Infinity                     | -Infinity
          DECIMAL(30,20)   | 1234567890.12345678901234567890 | 1234567890.12345678901234567890
          DECIMAL(10,2)    | 4.5                           | 4.50
          DECIMAL(10,2)    | "1234"                        | 1234.00
          DECIMAL(10,2)    | 1.0E1                         | 10.00
          STRING           | 1.50                          | 1.50
          STRING           | true                          | true
          STRING           | [1.10, {"a": "b"}]            | [1.10,{"a":"b"}]
          BYTES            | "AP8="                        | 0x00ff
          DATE             | 19000                         | 2022-01-08T00:00:00Z
          DATE             | "19000"                       | 2022-01-08T00:00:00Z
          DATE             | "2022-01-08"                  | 2022-01-08T00:00:00Z
          DATE             | "8 Jan 2022"                  | 2022-01-08T00:00:00Z
          DATE             | "08-SEP-2022"                 | 2022-09-08T00:00:00Z
          DATE             | "Saturday, January 8, 2022"   | 2022-01-08T00:00:00Z
          TIME             | 3723004                       | 1970-01-01T01:02:03.004Z
          TIME             | "01:02:03.004"                | 1970-01-01T01:02:03.004Z
          TIMESTAMP        | 1700000000123                 | 2023-11-14T22:13:20.123Z
          TIMESTAMP        | "1700000000123"               | 2023-11-14T22:13:20.123Z
          TIMESTAMP        | "2023-11-14T22:13:20.123Z"    | 2023-11-14T22:13:20.123Z
          TIMESTAMP        | "2023-11-14 22:13:20.123000"  | 2023-11-14T22:13:20.123Z
          TIMESTAMP        | "2023-11-15T00:13:20+02:00"   | 2023-11-14T22:13:20Z
          TIMESTAMP        | "Tue, 14 Nov 2023 22:13:20 GMT" | 2023-11-14T22:13:20Z
          TIMESTAMP        | "Nov 14, 2023, 10:13:20 PM"   | 2023-11-14T22:13:20Z
          TIMESTAMP        | -1                            | 1969-12-31T23:59:59.999Z
          ARRAY<INT>       | [1, null, "3"]                | [1, null, 3]
          MAP<STRING,INT>  | {"a": 1, "A": null}           | {a=1, A=null}
          MAP<INT,STRING>  | {"1": "x"}                    | {1=x}
          MAP<INT,STRING>  | [[1, "x"]]                    | {1=x}
          MAP<INT,STRING>  | [{"value": "x", "key": 1}]    | {1=x}
          STRUCT<a INT>    | {}                            | {a=null}
          INT              | null                          | null
          """)
  void valueIsReadAsItsType(String type, String given, String expected) {
    SchemaAndValue read = readJson(json("schema=v " + type), "{\"v\":" + given + "}");

    assertThat(text(read)).isEqualTo("{v=" + expected + "}");
    ConnectSchema.validateValue(read.schema(), read.value());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
              INT             | 2147483648                  | outside
              INT             | 1.9                         | fraction
              INT             | "twelve"                    | number
              INT             | true                        | found a boolean
              INT             | [1]                         | found an array
              BIGINT          | 9223372036854775808         | 64 bits
              BIGINT          | 1e999999999                 | digits
              DOUBLE          | 1e400                       | too large or too small
              DOUBLE          | 1e-400                      | too large or too small
              BOOLEAN         | "maybe"                     | true, false
              DECIMAL(4,2)    | 1.005                       | rounded
              DECIMAL(4,2)    | 100                         | more digits than DECIMAL(4,2)
              DECIMAL(4,2)    | "AcI="                      | decimal.format=BASE64
              DECIMAL(4,2)    | NaN                         | number
              BYTES           | "***"                       | base64
              DATE            | "01/02/2022"                | ambiguous
              DATE            | "8 Okt 2022"                | not an English one
              DATE            | "30 Feb 2022"               | no such date
              DATE            | "08-JAN-22"                 | expected a date
              TIME            | 86400001                    | day
              TIMESTAMP       | 1700000000123456            | epoch.unit
              ARRAY<INT>      | 5                           | expected an array
              MAP<INT,INT>    | [[1, 1], ["1", 2]]          | same as another
          MAP<INT,INT>    | [[1]]                       | a key and a value
              MAP<INT,INT>    | {"1": 1, "01": 2}           | same as another
              STRUCT<a INT>   | "x"                         | expected an object
          """)
  void nothingWrapsOrIsCut(String type, String given, String problem) {
    assertBad(() -> readJson(json("schema=v " + type), "{\"v\":" + given + "}"), "$.v", problem);
  }

  @Test
  void errorGivesThePathAndNotTheValue() {
    String message =
        """
        {"id": 1, "items": [{"qty": 1}, {"qty": 2}, {"sku": "a", "qty": "secret"}]}\
        """;

    assertBad(() -> readJson(json(ORDER), message), "Reading a value of orders: $.items[2].qty: ")
        .hasMessageNotContaining("secret");
    assertBad(
        () -> json(ORDER).fromConnectData(TOPIC, null, readJson(json(), message).value()),
        "Writing a value of orders: $.items[2].qty: ");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          {"id": 1, "title": "a"}             | {id=1, TITLE=a}
          {"title": "a", "ID": 1}             | {id=1, TITLE=a}
          {"x": {"id": [2]}, "id": 1, "y": 3} | {id=1, TITLE=null}
          {"ID": 2, "id": 1, "Id": 3}         | {id=1, TITLE=null}
          {"id": 2, "TITLE": null, "id": 1}   | {id=1, TITLE=null}
          {"\\u0069d": 1}                     | {id=1, TITLE=null}
          """)
  void namesMatchExactlyAndThenInAnyCase(String message, String row) {
    assertThat(text(readJson(json("schema=id INT, TITLE STRING"), message))).isEqualTo(row);
  }

  @Test
  void ambiguousNamesAreABadRecord() {
    assertBad(() -> readJson(json(ORDER), "{\"ID\": 1, \"Id\": 2}"), "$.id: several names match");
    assertBad(
        () -> readJson(json("schema=`id` INT, `ID` INT"), "{\"Id\": 1}"), "matches several fields");
  }

  @Test
  void unknownFieldIsDroppedOnWritingOnlyByRequest() {
    Map<String, Object> row = Map.of("id", 1, "extra", 2);

    assertBad(() -> writeJson(json(ORDER), null, row), "\"extra\"", "unknown.fields=ignore");
    assertThat(writeJson(json(ORDER, "unknown.fields=IGNORE"), null, row))
        .isEqualTo("{\"id\":1,\"items\":null}");
    assertBad(() -> readJson(json(ORDER, "unknown.fields=fail"), "{\"extra\": 2}"), "\"extra\"");
  }

  @Test
  void rowIsWrittenAsKsqlDbWritesIt() {
    Converter converter =
        json("schema=D DATE, T TIME, TS TIMESTAMP, P DECIMAL(6,3), B BYTES, M MAP<STRING,DOUBLE>");
    String expected =
        """
        {"D":19000,"T":1000,"TS":1700000000000,"P":4.500,"B":"AP8=","M":{"a":1.0}}\
        """;
    Map<String, Object> loose =
        Map.of(
            "d",
            "2022-01-08",
            "t",
            "00:00:01",
            "ts",
            "2023-11-14T22:13:20Z",
            "p",
            4.5,
            "b",
            bytes("00ff"),
            "m",
            Map.of("a", 1));
    SchemaAndValue read = readJson(converter, expected);

    assertThat(writeJson(converter, read.schema(), read.value())).isEqualTo(expected);
    assertThat(writeJson(converter, null, loose)).isEqualTo(expected);
  }

  @Test
  void epochUnitSaysWhatANumberCounts() {
    assertThat(text(readJson(json("schema=TIMESTAMP", "epoch.unit=seconds"), "1700000000")))
        .isEqualTo("2023-11-14T22:13:20Z");
  }

  @Test
  void base64DecimalsAreReadByRequest() {
    Converter converter = json("schema=DECIMAL(6,2)", "decimal.format=base64");

    assertThat(text(readJson(converter, "\"AcI=\""))).isEqualTo("4.50");
    assertBad(() -> readJson(converter, "\"f/////8=\""), "DECIMAL(6,2)");
    assertBad(() -> readJson(converter, "\"125\""), "base64");
    assertThat(writeJson(converter, null, 4.5)).isEqualTo("\"AcI=\"");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          ID INT            | true  | {"ID":10}   | {ID=10}
          ID INT            | true  | {"ID":null} | {ID=null}
          ID INT            | false | 10          | {ID=10}
          ID ARRAY<INT>     | false | [1,2]       | {ID=[1, 2]}
          ID STRUCT<ID INT> | false | {"ID":10}   | {ID={ID=10}}
          INT               | true  | 10          | 10
          STRUCT<ID INT>    | false | {"ID":10}   | {ID=10}
          """)
  void singleFieldIsWrappedAsTold(String schema, boolean wraps, String message, String row) {
    Converter converter = json("schema=" + schema, "wrap.single.value=" + wraps);

    SchemaAndValue read = readJson(converter, message);

    assertThat(text(read)).isEqualTo(row);
    assertThat(writeJson(converter, read.schema(), read.value())).isEqualTo(message);
  }

  @Test
  void unwrappedNullIsARowWhenReadAndATombstoneWhenWritten() {
    Converter converter = json("schema=ID INT", "wrap.single.value=false");

    SchemaAndValue read = readJson(converter, "null");

    assertThat(text(read)).isEqualTo("{ID=null}");
    assertThat(converter.fromConnectData(TOPIC, read.schema(), read.value())).isNull();
  }

  @Test
  void messageOfAnotherFormNamesTheOption() {
    assertBad(() -> readJson(json("schema=id INT"), "10"), "wrap.single.value=false");
    assertBad(
        () ->
            readJson(
                json(ORDER, "schemas.enable=false"),
                "{\"schema\": null, \"payload\": {\"id\": 1}}"),
        "schemas.enable=true");
    assertBad(() -> json(ORDER).toConnectData(TOPIC, framed(1, "7b7d")), "schema.registry.url");
  }

  @Test
  void contradictoryOptionsAreRefused() {
    assertThatThrownBy(() -> json(ORDER, "wrap.single.value=false"))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("single column");
    assertThatThrownBy(() -> json(ORDER, "schema.content={\"type\":\"int32\"}"))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("either");
  }

  @Test
  void unwrappedStructIsWrittenFromItselfOrFromItsRow() {
    Converter converter = json("schema=k STRUCT<id INT>", "wrap.single.value=false");

    assertThat(writeJson(converter, null, Map.of("id", 1)))
        .isEqualTo("{\"id\":1}")
        .isEqualTo(writeJson(converter, null, Map.of("K", Map.of("id", 1))));
  }

  @Test
  void defaultStandsForNullByRequest() {
    Struct row = struct(null, "c", SchemaBuilder.string().optional().defaultValue("red"), null);

    assertThat(writeJson(json("schema=c STRING"), row.schema(), row)).isEqualTo("{\"c\":null}");
    assertThat(
            writeJson(json("schema=c STRING", "replace.null.with.default=true"), row.schema(), row))
        .isEqualTo("{\"c\":\"red\"}");
  }
}
