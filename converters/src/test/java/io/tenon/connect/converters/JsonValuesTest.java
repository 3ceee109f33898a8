package io.tenon.connect.converters;

import static io.tenon.connect.converters.Fixtures.assertBad;
import static io.tenon.connect.converters.Fixtures.json;
import static io.tenon.connect.converters.Fixtures.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.localstack.fixture.OrderJsonVariants;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The JSON converter reads what a message determines, and guesses nothing. */
class JsonValuesTest {
  private static final String SCHEMA = "{'type':'struct','fields':[{'field':'id','type':'int32'}]}";
  private static final String ENVELOPE = "{'schema':" + SCHEMA + ",'payload':{'id':1}}";

  @Test
  void kafkasEnvelopeIsReadAsItsPayloadWithNoOption() {
    for (Converter converter : List.of(json(), json("schema=id BIGINT"))) {
      for (String message :
          List.of(
              ENVELOPE,
              ENVELOPE,
              "\uFEFF" + ENVELOPE + "\r\n",
              " {\n  'payload' : {'id':1},\n  'schema' : " + SCHEMA + "\n}")) {
        assertThat(read(converter, message).value())
            .isInstanceOf(Struct.class)
            .hasToString("Struct{id=1}");
      }
      assertThat(text(read(converter, "{'schema':null,'payload':{'id':1}}"))).isEqualTo("{id=1}");
      assertThat(text(read(converter, "{'id':2}"))).isEqualTo("{id=2}");
      assertBad(() -> read(converter, ENVELOPE.replace(":1", ":'x'")), "$.id");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'schema':'public','payload':{'id':1}}",
        "{'schema':{'type':'object'},'payload':{'id':1}}",
        "{'schema':" + SCHEMA + ",'payload':{'id':1},'sender':{}}",
        "{'payload':{'id':1}}"
      })
  void plainJsonWithTheSameNamesStaysPlainWhateverCameBefore(String message) {
    Converter converter = json();
    read(converter, ENVELOPE);

    assertThat(read(converter, message)).isEqualTo(read(json("schemas.enable=false"), message));
  }

  @Test
  void envelopeIsLeftWholeForAConfigurationThatAsksForIt() {
    assertThat(read(json("schemas.enable=false"), ENVELOPE).value()).isInstanceOf(Map.class);
    assertThat(text(read(json("schema=payload STRUCT<id INT>"), ENVELOPE)))
        .isEqualTo("{payload={id=1}}");
    assertThat(text(read(json("schema=STRING"), ENVELOPE))).isEqualTo(ENVELOPE.replace('\'', '"'));
  }

  @ParameterizedTest
  @ValueSource(strings = {"   ", "\r\n", "\uFEFF "})
  void blankMessageIsNoTombstone(String blank) {
    for (Converter converter :
        List.of(json(), json("schema=id INT"), json("schemas.enable=true"))) {
      assertBad(() -> read(converter, blank), "blank");
    }
  }

  @Test
  void frameWithNoBodyIsNoTombstone() {
    Converter framed = json("schema.registry.url=" + Fixtures.registry().url());

    byte[] prefix =
        Arrays.copyOf(framed.fromConnectData(Fixtures.topic(), Schema.INT32_SCHEMA, 1), 5);

    assertBad(() -> framed.toConnectData(Fixtures.TOPIC, prefix), "blank");
  }

  @Test
  void numberIsATimeOnlyInAUnitThatIsStatedOrBeyondDoubt() {
    String schema = "schema=a TIMESTAMP, b STRUCT<c ARRAY<TIMESTAMP>>";
    String message = "{'a':1709287200000,'b':{'c':[1709287200]}}";
    String both = "{a=2024-03-01T10:00:00Z, b={c=[2024-03-01T10:00:00Z]}}";
    Converter stated = json(schema, "epoch.unit=c:seconds");

    assertBad(() -> read(json(schema), message), "$.b.c[0]", "epoch.unit=c:seconds");
    assertBad(
        () -> read(json(schema, "epoch.unit=microseconds"), message), "epoch.unit=a:milliseconds");
    assertThat(text(read(stated, message))).isEqualTo(both);
    assertThat(Fixtures.writeJson(stated, null, read(json(), message).value()))
        .isEqualTo("{\"a\":1709287200000,\"b\":{\"c\":[1709287200000]}}");
    assertThat(
            text(
                read(
                    json("schema=a TIMESTAMP", "wrap.single.value=false", "epoch.unit=a:seconds"),
                    "1")))
        .isEqualTo("{a=1970-01-01T00:00:01Z}");
    assertThatThrownBy(() -> json(schema, "epoch.unit=d:seconds"))
        .hasMessageContainingAll("epoch.unit", "no column \"d\"");
  }

  @Test
  void declaredChangeEventIsReadAsDebeziumWritesIt() {
    Converter events = json("schema=op STRING, after STRUCT<opens TIME, price DECIMAL(10,2)>");

    assertBad(() -> read(events, "{'after':{'opens':60000000}}"), "epoch.unit=opens:microseconds");
    assertBad(() -> read(events, "{'after':{'price':'+123'}}"), "decimal.handling.mode");
  }

  @Test
  void jsonAsProducersWriteItGivesTheRowOfCleanJson() {
    Converter orders =
        json(
            "schema=qty INT, name STRING, total DECIMAL(8,2), paid BOOLEAN, day DATE, at TIMESTAMP,"
                + " tags ARRAY<STRING>");

    assertThat(OrderJsonVariants.ALL)
        .extracting(message -> text(read(orders, message)))
        .containsOnly(
            "{qty=12, name=Zoë, total=59.97, paid=true, day=2024-03-14T00:00:00Z,"
                + " at=2024-03-14T22:15:30Z, tags=[a]}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {"a":1,}         | a comma after the last item
          /* x */ {"a":1}  | comments
          {'a':1}          | single quotes
          {a:1}            | names without quotes
          {"a":"x\ty"}     | a tab that is not escaped
          """)
  void usualMistakeOfSyntaxIsNamed(String message, String cause) {
    assertBad(() -> Fixtures.readJson(json(), message), cause);
  }

  private static SchemaAndValue read(Converter converter, String message) {
    return Fixtures.readJson(converter, message.replace('\'', '"'));
  }
}
