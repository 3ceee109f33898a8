package io.tenon.connect.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.fixture.Data;
import io.tenon.connect.localstack.fixture.OrderJsonVariants;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.util.List;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * A value is stored if the input determines it, and otherwise the error names the option to set.
 */
class ValuesTest {
  @RegisterExtension final TestServer db = new TestServer();

  @Test
  void eachColumnMayHaveItsOwnUnit() {
    db.appendTable("a DateTime64(3), b DateTime64(3), c Array(DateTime)");
    String times = "{'a':1709287200000000,'b':1709287200000,'c':['1709287200']}";

    assertThat(db.sink("epoch.unit=microseconds,c:seconds").add(null, times).flush().deadLetters())
        .singleElement()
        .asString()
        .contains("epoch.unit=b:milliseconds");
    db.intolerantSink("epoch.unit=a:microseconds,c:seconds").add(null, times).flush();
    db.intolerantSink("epoch.unit=a:microseconds", "epoch.unit.of.column=true")
        .add(null, times)
        .flush();

    assertThat(db.all())
        .hasSize(2)
        .containsOnly("2024-03-01 10:00:00.000|2024-03-01 10:00:00.000|['2024-03-01 10:00:00']");
  }

  @Test
  void decimalIsRoundedOrCutOnlyByRequest() {
    db.appendTable("v Decimal(12, 2)");

    assertThat(db.sink().add(null, "{'v':12.3456}").flush().deadLetters())
        .singleElement()
        .asString()
        .contains("decimal.rounding");
    db.intolerantSink("decimal.rounding=down").add(null, "{'v':12.3456}").flush();
    db.intolerantSink("decimal.rounding=half_up").add(null, "{'v':12.3456}").flush();

    assertThat(db.all()).containsExactly("12.34", "12.35");
  }

  @Test
  void decimalOfASchemalessEventIsReadOnlyIfItsModeIsStated() {
    db.appendTable("v Decimal(10, 2)");
    String event = "{'op':'c','before':null,'after':{'v':'+123'}}";

    assertThat(
            db.sink("auto.create=true")
                .add(null, event)
                .route("made", null, event.replace("+123", "BNI="))
                .flush()
                .deadLetters())
        .hasSize(2)
        .allMatch(letter -> letter.contains("decimal.handling.mode"));
    db.intolerantSink("decimal.handling.mode=precise").add(null, event).flush();

    assertThat(db.all()).containsExactly("-3036.89");
    assertThat(db.rows("SHOW TABLES")).doesNotContain("made");
  }

  @Test
  void unionGivesTheValueOfItsBranchUnlessTheColumnHoldsObjects() {
    db.appendTable(
        "word String, n Nullable(Int64), list Array(Int64), doc JSON, pair Tuple(int"
            + " Nullable(Int32), long Nullable(Int64))");
    Struct word = Data.union("string:string bytes:bytes", "{'string':'oak'}");
    Struct number = Data.union("int:int32 long:int64", "{'long':7}");
    Schema row =
        SchemaBuilder.struct()
            .field("word", word.schema())
            .field("n", number.schema())
            .field("list", SchemaBuilder.array(number.schema()).build())
            .field("doc", word.schema())
            .field("pair", number.schema())
            .build();

    db.intolerantSink()
        .add(
            null,
            new Struct(row)
                .put("word", word)
                .put("n", number)
                .put("list", List.of(number))
                .put("doc", word)
                .put("pair", number))
        .flush();

    assertThat(db.all()).containsExactly("oak|7|[7]|{\"string\":\"oak\"}|(NULL,7)");
  }

  @Test
  void kafkasEnvelopeIsNeverARowOfDefaults() {
    db.appendTable("id Int32");
    SinkRun sink = db.sink("unknown.fields=ignore").add(null, "{'schema':null,'payload':{'id':1}}");

    assertThat(sink.flush().deadLetters())
        .singleElement()
        .asString()
        .contains("schemas.enable=true");
  }

  @Test
  void jsonAsProducersWriteItGivesTheRowOfCleanJsonAsAMapAndAsText() {
    db.appendTable(
        "qty Int32, name String, total Decimal(8, 2), paid Bool, day Date, at DateTime, tags"
            + " Array(String), ratio Float64 DEFAULT nan");
    SinkRun sink = db.intolerantSink();
    for (String json : OrderJsonVariants.ALL) {
      String withNaN = json.replace("{", "{\"ratio\":NaN,");
      sink.add(null, json).add(null, new SchemaAndValue(Schema.STRING_SCHEMA, withNaN));
    }
    sink.flush();

    assertThat(db.all())
        .hasSize(2 * OrderJsonVariants.ALL.size())
        .containsOnly("12|Zoë|59.97|true|2024-03-14|2024-03-14 22:15:30|['a']|nan");
  }
}
