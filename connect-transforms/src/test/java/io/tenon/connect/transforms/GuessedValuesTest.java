package io.tenon.connect.transforms;

import static io.tenon.connect.transforms.Transforms.apply;
import static io.tenon.connect.transforms.Transforms.bytes;
import static io.tenon.connect.transforms.Transforms.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.cdc.RowOrigin;
import io.tenon.connect.core.changelog.Destination;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.localstack.fixture.Data;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** SQL and stages read a value by the same rules as a sink's column. */
class GuessedValuesTest {
  private static final String ROW = "{'id':1,'p':'+123','t':60000000,'d':19783,'ps':['+123']}";
  private static final String EVENT = "{'op':'c','before':null,'after':" + ROW + "}";
  private static final String CANAL =
      "{'database':'d','table':'t','type':'INSERT','isDdl':false,'es':1,'pkNames':['id'],"
          + "'data':[{'id':'2','p':'1234'}]}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          CAST(p AS DECIMAL(10,2))         | decimal.handling.mode
          CAST(ps AS ARRAY<DECIMAL(10,2)>) | decimal.handling.mode
          p * 2                            | decimal.handling.mode
          p > 5                            | decimal.handling.mode
          p BETWEEN 1e0 AND 5e0            | decimal.handling.mode
          ROUND(p)                         | decimal.handling.mode
          CAST(t AS TIME)                  | epoch.unit=t:microseconds
          t > CAST('10:00' AS TIME)        | epoch.unit=t:microseconds
          CAST(d AS TIMESTAMP)             | count of days
          """)
  void valueInDoubtInASchemalessEventIsABadRecord(String expression, String cure) {
    String sql = "SELECT " + expression + " AS v";

    assertThatThrownBy(() -> apply(sql, record(null, EVENT)))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining(cure);
    assertThatThrownBy(() -> apply(sql, record(null, bytes(EVENT)), "value.format=JSON"))
        .hasMessageContaining(cure);
  }

  @Test
  void valueBeyondDoubtIsRead() {
    String times = "SELECT CAST(t AS TIME) AS t, CAST(d AS DATE) AS d";

    assertThat(Transforms.value(apply("SELECT p * 2 AS v", record(null, ROW))))
        .isEqualTo("{'v':246}");
    assertThat(Transforms.value(apply(times, record(null, EVENT), "epoch.unit=microseconds")))
        .contains("'t':'00:01", "'d':'2024-03-01'");
  }

  @ParameterizedTest
  @CsvSource({"UPSERTS, true", "UNKNOWN, false"})
  void onlyDebeziumsRowsAreInDoubtOnceUnwrapped(Destination destination, boolean keepsMark) {
    List<String> results =
        Transforms.chained(
            afterToUpsert(Select.class.getName(), "sql", "SELECT CAST(p AS DECIMAL(10,2)) AS p"),
            destination,
            result -> Transforms.value(result) + RowOrigin.isNotDebezium(result),
            record("{'id':1}", EVENT),
            record(null, CANAL));

    assertThat(results.get(0)).contains("decimal.handling.mode");
    assertThat(results.get(1)).startsWith("{'p':1234").endsWith("}" + keepsMark);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "n = 7",
        "n + 1 = 8",
        "n IN (6, 7)",
        "w = 'oak'",
        "n->long = 7",
        "ns[1] = 7",
        "ARRAY_CONTAINS(ns, 7)"
      })
  void unionIsReadAsItsBranch(String condition) {
    Struct number = Data.union("int:int32 long:int64", "{'long':7}");
    Struct word = Data.union("string:string bytes:bytes", "{'string':'oak'}");
    Schema schema =
        SchemaBuilder.struct()
            .field("n", number.schema())
            .field("w", word.schema())
            .field("ns", SchemaBuilder.array(number.schema()).build())
            .build();
    SinkRecord row =
        record(null, new Struct(schema).put("n", number).put("w", word).put("ns", List.of(number)));

    assertThat(Transforms.value(apply("SELECT n * 2 AS v, UCASE(w) AS w WHERE " + condition, row)))
        .isEqualTo("{'v':14,'w':'OAK'}");
    assertThat(apply("SELECT * WHERE NOT (" + condition + ")", row)).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"MaskField", "Flatten"})
  void stageThatWouldHideANullOfAnUnwrappedRowStopsTheTask(String transform) {
    Schema note = SchemaBuilder.string().optional().defaultValue("none").build();
    Schema row =
        SchemaBuilder.struct().field("id", Schema.INT32_SCHEMA).field("note", note).build();
    Schema envelope =
        SchemaBuilder.struct().field("op", Schema.STRING_SCHEMA).field("after", row).build();
    SinkRecord event =
        record(
            "{'id':1}",
            new Struct(envelope).put("op", "c").put("after", new Struct(row).put("id", 1)));
    Map<String, String> connector =
        afterToUpsert(
            "org.apache.kafka.connect.transforms." + transform + "$Value", "fields", "id");

    assertThatThrownBy(
            () -> Transforms.chained(connector, Destination.UPSERTS, Transforms::value, event))
        .hasMessageContainingAll("\"note\"", "stages.s.replace.null.with.default=");
    connector.put("stages.s.replace.null.with.default", "true");
    assertThat(Transforms.chained(connector, Destination.UPSERTS, Transforms::value, event))
        .singleElement()
        .asString()
        .contains("'note':'none'");
  }

  private static Map<String, String> afterToUpsert(String type, String option, String value) {
    return Transforms.options(
        "stages=u,s",
        "stages.u.type=" + ToUpsert.class.getName(),
        "stages.s.type=" + type,
        "stages.s." + option + "=" + value);
  }
}
