package io.tenon.connect.clickhouse;

import static io.tenon.connect.clickhouse.TestServer.UPSERT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.localstack.fixture.Data;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.List;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Upserts and deletes on ReplacingMergeTree. */
class ChangelogTest {
  private static final String ONE = "{'id':1}";

  @RegisterExtension final TestServer db = new TestServer();

  @Test
  void tombstoneDeletesBeforeAndAfterAMerge() {
    db.upsertTable();
    SinkRun sink =
        db.sink(UPSERT)
            .add(ONE, "{'id':1,'name':'ash'}")
            .add("{'id':2}", "{'id':2,'name':'elm'}")
            .flush();

    sink.add(ONE, null).flush();

    assertThat(db.live()).containsExactly("2|elm");
    db.execute("OPTIMIZE TABLE t FINAL");
    assertThat(db.live()).containsExactly("2|elm");
    assertThat(sink.metric("rows-written")).isEqualTo(2);
    assertThat(sink.metric("rows-deleted")).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "source.lsn", "source", "after.seq"})
  void tombstoneAfterADeleteEventDoesNoHarm(String version) {
    db.upsertTable("id Int32, name String, seq Int32", "ORDER BY id");

    SinkRun sink =
        db.intolerantSink(UPSERT, "version.field=" + version)
            .add(ONE, "{'op':'c','after':{'id':1,'name':'ash','seq':1},'source':{'lsn':1}}")
            .flush()
            .add(ONE, "{'op':'d','before':{'id':1,'name':null,'seq':1},'source':{'lsn':2}}")
            .add(ONE, null)
            .flush();

    assertThat(db.live()).isEmpty();
    assertThat(sink.committable()).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "source.lsn"})
  void olderChangeThatComesAgainLoses(String version) {
    db.upsertTable();
    String first = "{'op':'c','after':{'id':1,'name':'old'},'source':{'lsn':40}}";
    SinkRun sink =
        db.sink(UPSERT, "version.field=" + version)
            .add(ONE, first)
            .add(ONE, "{'op':'u','after':{'id':1,'name':'new'},'source':{'lsn':48}}")
            .flush();

    db.sink(UPSERT, "version.field=" + version).add(ONE, first).flush();

    assertThat(db.live()).containsExactly("1|new");
    assertThat(sink.metric("records-merged")).isEqualTo(1);
  }

  @Test
  void recordWithNoVersionIsBad() {
    db.upsertTable("id Int32, name String, seq Int32", "ORDER BY id");

    SinkRun sink =
        db.sink(UPSERT, "version.field=SEQ")
            .add(ONE, "{'name':'new','seq':'9'}")
            .add(ONE, "{'name':'old','seq':8}")
            .add(ONE, "{'name':'none'}")
            .add(ONE, "{'name':'low','seq':-1}")
            .add(ONE, null)
            .flush();

    assertThat(db.live()).containsExactly("1|new|9");
    assertThat(sink.deadLetters())
        .satisfiesExactly(
            letter -> assertThat(letter).contains("t-0@2", "version.field=SEQ"),
            letter -> assertThat(letter).contains("t-0@3", "_version", "outside"),
            letter -> assertThat(letter).contains("t-0@4", "tombstone"));
  }

  @Test
  void rowInsertedAfterItsDeleteSurvivesAReplayOfThat() {
    db.upsertTable();
    String delete = "{'op':'d','before':{'id':1}}";
    db.sink(UPSERT)
        .add(ONE, "{'op':'c','after':{'id':1,'name':'a'}}")
        .add(ONE, delete)
        .flush()
        .add(ONE, "{'op':'c','after':{'id':1,'name':'b'}}")
        .flush();
    assertThat(db.live()).containsExactly("1|b");

    db.sink(UPSERT).seek(1).add(ONE, delete).flush();

    assertThat(db.live()).containsExactly("1|b");
  }

  @Test
  void sortingColumnOutsideTheKeyIsRefused() {
    db.upsertTable("id Int32, name String", "ORDER BY (name, id)");
    SinkRun sink =
        db.sink(UPSERT, "version.field=source.seq")
            .add(ONE, "{'op':'c','after':{'id':1,'name':'ash'},'source':{'seq':7}}");

    assertThatThrownBy(sink::flush)
        .hasMessageContaining("ordered by \"name\", which is not in the records' key");
    assertThat(db.problems(UPSERT, "pk.fields=id"))
        .singleElement()
        .asString()
        .contains("ordered by \"name\"", "old row");
    assertThat(db.live()).isEmpty();
    assertThat(sink.deadLetters()).isEmpty();
  }

  @Test
  void keyColumnOutsideTheSortingKeyIsRefused() {
    db.upsertTable();

    assertThatThrownBy(db.sink(UPSERT).add("{'id':1,'name':'ash'}", "{}")::flush)
        .hasMessageContaining("not ordered by \"name\"");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          MergeTree ORDER BY id                                               | is a MergeTree
          ReplacingMergeTree ORDER BY id                                      | no version column
          ReplacingMergeTree(v) ORDER BY id                                   | no delete flag
          ReplacingMergeTree(at, gone) ORDER BY id                            | not for offsets
          ReplacingMergeTree(clock, gone) ORDER BY id                         | computes "clock"
          ReplacingMergeTree(v, gone) ORDER BY tuple()                        | upserts need a key
          ReplacingMergeTree(v, gone) ORDER BY intDiv(id, 10)                 | upserts need a key
          ReplacingMergeTree(v, gone) ORDER BY (id, toDate(at))               | ordered by "at"
          ReplacingMergeTree(v, gone) ORDER BY (id, clock)                    | ordered by "clock"
          ReplacingMergeTree(v, gone) ORDER BY id PARTITION BY toYYYYMM(at)   | partitioned by "at"
          ReplacingMergeTree(v, gone) ORDER BY id PARTITION BY day            | partitioned by "at"
          ReplacingMergeTree(v, gone) ORDER BY id TTL at + INTERVAL 1 DAY     | expired by "at"
          """)
  void tableThatWouldKeepStaleRowsIsRefused(String engine, String reason) {
    db.execute(
        "CREATE TABLE t (id Int32, at DateTime, day Date MATERIALIZED toDate(at), clock UInt64"
            + " MATERIALIZED toUInt64(now()), v UInt64, gone Bool) ENGINE = "
            + engine);

    assertThat(db.problems(UPSERT)).singleElement().asString().contains(reason);
    assertThatThrownBy(db.sink(UPSERT).add(ONE, ONE)::flush).hasMessageContaining(reason);
  }

  @Test
  void engineNamesItsColumnsAndTheKeyMayBePartitioned() {
    db.execute(
        "CREATE TABLE t (`a,b` String, id Int32, bucket UInt8 MATERIALIZED id % 4, `seen at`"
            + " DateTime64(3), gone Bool) ENGINE = ReplacingMergeTree(`seen at`, gone) PARTITION BY"
            + " bucket ORDER BY (cityHash64(id), `a,b`, id)");

    db.intolerantSink(UPSERT, "version.field=seen at")
        .add("{'a,b':'x','id':1}", "{'seen at':'2025-01-02T00:00:00Z'}")
        .flush()
        .add("{'a,b':'x','id':1}", "{'seen at':'2025-01-01T00:00:00Z'}")
        .add("{'a,b':'x','id':2}", "{'seen at':'2025-01-01T00:00:00Z','gone':true}")
        .flush();

    assertThat(db.rows("SELECT * FROM t FINAL"))
        .containsExactly("x|1|2025-01-02 00:00:00.000|false");
  }

  @Test
  void immutableColumnMayPartitionIfDeletesGiveIt() {
    db.upsertTable("id Int32, day Date", "PARTITION BY day ORDER BY id");

    SinkRun sink =
        db.sink(UPSERT, "immutable.columns= DAY")
            .add(ONE, "{'day':'2025-03-01'}")
            .add("{'id':2}", "{'day':'2025-03-02'}")
            .flush()
            .add(ONE, "{'op':'d','before':{'id':1,'day':'2025-03-01'}}")
            .add("{'id':2}", null)
            .flush();
    db.execute("OPTIMIZE TABLE t FINAL");

    assertThat(db.rows("SELECT id, is_deleted FROM t ORDER BY id")).containsExactly("1|1", "2|0");
    assertThat(sink.deadLetters())
        .singleElement()
        .asString()
        .contains("t-0@3", "\"day\"", "a delete must give it");
  }

  @Test
  void laterGenerationWinsWithLowerOffsets() {
    db.upsertTable();
    db.sink(UPSERT).seek(1000).add(ONE, "{'name':'old topic'}").flush();

    db.sink(UPSERT, "version.generation=1").add(ONE, "{'name':'new topic'}").flush();

    assertThat(db.live()).containsExactly("1|new topic");
  }

  @Test
  void fieldForTheVersionColumnIsNotOverwrittenInSilence() {
    db.upsertTable();

    assertThatThrownBy(db.sink(UPSERT).add(ONE, "{'_version':77}")::flush)
        .hasMessageContaining("name it in version.field");
  }

  @Test
  void changeBeforeARejectedOneLands() {
    db.upsertTable("id Int32, name String, CONSTRAINT polite CHECK name != 'rude'", "ORDER BY id");

    SinkRun sink =
        db.sink(UPSERT)
            .add(ONE, "{'name':'a'}")
            .add(ONE, "{'name':'rude'}")
            .add(ONE, "{'name':'__debezium_unavailable_value'}")
            .add(ONE, "{'is_deleted':2}")
            .add(null, ONE)
            .flush();

    assertThat(db.live()).containsExactly("1|a");
    assertThat(sink.deadLetters())
        .hasSize(4)
        .anySatisfy(
            letter ->
                assertThat(letter).contains("t-0@1", "polite").doesNotContain("Column values"));
  }

  @Test
  void withDeletesOffATombstoneIsSkipped() {
    db.execute("CREATE TABLE t (id Int32, v UInt64) ENGINE = ReplacingMergeTree(v) ORDER BY id");

    SinkRun sink = db.sink(UPSERT, "delete.enabled=false").add(1, "{}").add(1, null).flush();

    assertThat(db.rows("SELECT * FROM t FINAL")).containsExactly("1|0");
    assertThat(sink.metric("records-skipped")).isEqualTo(1);
  }

  @Test
  void typedDecimalsArriveAsNumbersAndUntypedOnesAreNotGuessed() {
    db.upsertTable("id Int32, price Decimal(10, 2)", "ORDER BY id");
    Schema row =
        SchemaBuilder.struct()
            .optional()
            .field("id", Schema.INT32_SCHEMA)
            .field("price", Decimal.schema(2))
            .build();
    SinkRun sink = db.sink(UPSERT);
    int id = 0;
    for (String bytes : List.of("BNI=", "+w==")) {
      BigDecimal price = Decimal.toLogical(Decimal.schema(2), Base64.getDecoder().decode(bytes));
      sink.add(++id, Data.envelope("c", null, new Struct(row).put("id", id).put("price", price)));
    }

    sink.add(3, "{'op':'c','after':{'id':3,'price':'BNI='}}").flush();

    assertThat(db.live()).containsExactly("1|12.34", "2|-0.05");
    assertThat(sink.deadLetters())
        .singleElement()
        .asString()
        .contains("\"price\"", "no scale without its schema");
  }

  @Test
  void placeholderInADeleteIsNotTakenForTheRowsPlace() {
    db.upsertTable("id Int32, created DateTime, name String", "ORDER BY (created, id)");

    SinkRun sink =
        db.sink(UPSERT, "immutable.columns=created")
            .add(ONE, "{'op':'d','before':{'id':1,'created':0,'name':null}}")
            .flush();

    assertThat(sink.deadLetters()).singleElement().asString().contains("REPLICA IDENTITY FULL");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "name String | debeziumCDCEnabled=true",
        "name String DEFAULT toString(now()) | " + UPSERT
      })
  void recordKeyShowsASortingColumnThatCanChange(String column, String mode) {
    db.upsertTable("id Int32, " + column, "ORDER BY (name, id)");
    String row = mode.equals(UPSERT) ? "{'id':1}" : "{'id':1,'name':'ash'}";

    assertThatThrownBy(
            db.sink(mode).add(ONE, "{'op':'c','after':" + row + ",'source':{'lsn':1}}")::flush)
        .hasMessageContaining("ordered by \"name\"");
  }

  @Test
  void createdTableFitsItsVersionsAndLeavesAFieldIsDeletedAlone() {
    db.intolerantSink(UPSERT, "auto.create=true", "version.field=at")
        .add(ONE, "{'at':'2025-01-02','is_deleted':true}")
        .flush()
        .add(ONE, "{'at':'2025-01-01','is_deleted':false}")
        .flush();

    assertThat(db.rows("SELECT id, is_deleted FROM t FINAL")).containsExactly("1|true");
  }
}
