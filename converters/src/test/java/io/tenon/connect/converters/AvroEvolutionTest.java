package io.tenon.connect.converters;

import static io.tenon.connect.converters.Fixtures.assertBad;
import static io.tenon.connect.converters.Fixtures.field;
import static io.tenon.connect.converters.Fixtures.framed;
import static io.tenon.connect.converters.Fixtures.record;
import static io.tenon.connect.converters.Fixtures.registered;
import static io.tenon.connect.converters.Fixtures.registry;
import static io.tenon.connect.converters.Fixtures.text;
import static io.tenon.connect.converters.Fixtures.topic;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A message of one schema, read as another. */
class AvroEvolutionTest {
  private final String topic = topic();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          'int'            | 'long'                  | 02       | 1
          'long'           | 'double'                | 02       | 1.0
          'float'          | 'double'                | 0000c03f | 1.5
          'string'         | 'bytes'                 | 0261     | 0x61
          'bytes'          | 'string'                | 0261     | a
          'int'            | ['null','long']         | 02       | 1
          ['null','int']   | 'int'                   | 0202     | 1
          ['int','null']   | ['null','int']          | 02       | null
          'int'            | ['string','long','int'] | 02       | {string=null, long=null, int=1}
          {'type':'array','items':'int'}  | {'type':'array','items':'double'} | 020200     | [1.0]
          {'type':'map','values':'int'}   | {'type':'map','values':'long'}    | 0202610200 | {a=1}
          {'type':'enum','name':'E','symbols':['A','B']} | {'type':'enum','name':'E','symbols':['B','C']} | 02 | B
          {'type':'enum','name':'E','symbols':['A']} | {'type':'enum','name':'E','symbols':['C'],'default':'C'} | 00 | C
          {'type':'long','logicalType':'timestamp-millis'} | {'type':'long','logicalType':'timestamp-micros'} | 02 | 1000
          {'type':'bytes','logicalType':'decimal','precision':4,'scale':1} | {'type':'bytes','logicalType':'decimal','precision':6,'scale':3} | 020f | 1.500
          """)
  void typeIsResolvedAsAvroSays(String writer, String reader, String body, String value) {
    assertThat(text(read(record("R", field("v", writer)), record("R", field("v", reader)), body)))
        .isEqualTo("{v=" + value + "}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          'long'         | 'int'    | 02 | long cannot be read as int
          ['null','int'] | 'int'    | 00 | null cannot be read as int
          {'type':'enum','name':'E','symbols':['A']} | {'type':'enum','name':'E','symbols':['C']} | 00 | neither "A" nor a default
          {'type':'long','logicalType':'timestamp-micros'} | {'type':'long','logicalType':'timestamp-millis'} | 02 | fractional digits
          """)
  void valueThatTheReaderCannotHoldIsABadRecord(
      String writer, String reader, String body, String problem) {
    assertBad(
        () -> read(record("R", field("v", writer)), record("R", field("v", reader)), body),
        "$.v",
        problem);
  }

  @Test
  void fieldsAreAddedDroppedMovedAndRenamed() {
    String writer =
        record(
            "Old",
            field("gone", "{'type':'array','items':'string'}"),
            field("b", "'int'"),
            field("A", "'int'"),
            field("was", "'int'"));
    String reader =
        record(
            "New",
            field("a", "'int'"),
            field("now", "'int','aliases':['was']"),
            field("added", "'string','default':'x'"),
            field("b", "'int'"));

    assertThat(text(read(writer, reader, "02026100 04 02 06")))
        .isEqualTo("{a=1, now=3, added=x, b=2}");
    assertBad(
        () -> read(writer, record("New", field("added", "'int'")), "00 04 02 06"),
        "$.added",
        "no default");
  }

  @Test
  void eachMessageHasItsOwnSchemaOrTheLatest() {
    byte[] first =
        framed(registry().register(topic + "-value", record("V", field("a", "'int'"))), "02");
    byte[] second =
        framed(
            registry()
                .register(
                    topic + "-value",
                    record("V", field("a", "'int'"), field("b", "'int','default':9"))),
            "0204");
    Converter own = registered();

    assertThat(
            Stream.of(first, second, first)
                .map(message -> own.toConnectData(topic, message))
                .map(read -> read.schema().version() + text(read)))
        .containsExactly("1{a=1}", "2{a=1, b=2}", "1{a=1}");
    assertThat(text(registered("use.latest.version=true").toConnectData(topic, first)))
        .isEqualTo("{a=1, b=9}");
  }

  @Test
  void declaredColumnsTakeWhatTheMessageHas() {
    int id =
        registry()
            .register(
                topic + "-value",
                record(
                    "V",
                    field("id", "'int'"),
                    field("n", "['null','int','string']"),
                    field("extra", "'int'")));

    SchemaAndValue read =
        registered("schema=ID BIGINT, N STRING, MISSING DATE")
            .toConnectData(topic, framed(id, "02 0204 06"));

    assertThat(text(read)).isEqualTo("{ID=1, N=2, MISSING=null}");
    ConnectSchema.validateValue(read.schema(), read.value());
  }

  @Test
  void defaultOfAUnionIsOfTheBranchThatItSuits() {
    assertThat(
            text(
                read(
                    record("R"),
                    record("R", field("v", "['null','string','int'],'default':5")),
                    "")))
        .isEqualTo("{v={string=null, int=5}}");
  }

  @Test
  void messageThatIsNoRecordHasNoLatestSchemaByItsName() {
    byte[] stray = framed(registry().register(topic + "-other", "\"string\""), "0261");

    assertThat(
            registered("use.latest.version=true", "value.subject.name.strategy=RecordNameStrategy")
                .toConnectData(topic, stray)
                .value())
        .isEqualTo("a");
  }

  private SchemaAndValue read(String writer, String reader, String body) {
    return registered("avro.schema=" + reader)
        .toConnectData(topic, framed(registry().register(topic + "-value", writer), body));
  }
}
