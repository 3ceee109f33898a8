package io.tenon.connect.jdbc.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.jdbc.Engine;
import io.tenon.connect.jdbc.Lookups;
import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.Data;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the sink does on every database. */
@ParameterizedClass
@MethodSource("io.tenon.connect.jdbc.Engine#all")
class SinkContractTest {
  private static final String MARKER = "__debezium_unavailable_value";

  @RegisterExtension final TestDatabase db;

  private final Engine engine;

  SinkContractTest(Engine engine) {
    this.engine = engine;
    db = new TestDatabase(engine);
  }

  @Test
  void roundingAndUnitsAreTakenOnlyAsStated() {
    db.execute("CREATE TABLE t (price DECIMAL(5, 2), seen " + engine.localTime() + ")");
    String row = "{'price':1.255,'seen':1709287200}";

    assertThat(db.sink("epoch.unit=seen:seconds").add(null, row).flush().deadLetters())
        .singleElement()
        .asString()
        .contains("decimal.rounding");
    assertThat(db.sink("decimal.rounding=half_up").add(null, row).flush().deadLetters())
        .singleElement()
        .asString()
        .containsIgnoringCase("epoch.unit=seen:seconds");
    db.sink("decimal.rounding=half_up", "epoch.unit=seen:seconds").add(null, row).flush();

    assertThat(db.rows("SELECT price FROM t WHERE seen = '2024-03-01 10:00:00'"))
        .containsExactly("1.26");
  }

  @Test
  void changesOfAKeyEndAsTheLastLeavesIt() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v varchar(9))");

    db.upsertSink()
        .add(1, "{'v':'old'}")
        .add(1, null)
        .add(1, "{'v':'new'}")
        .add(2, "{'v':'a'}")
        .add(2, "{'v':'b'}")
        .add("{'id':3}", "{'op':'c','before':null,'after':{'id':3,'v':'a'}}")
        .flush()
        .add("{'id':3}", "{'op':'d','before':{'id':3,'v':'a'},'after':null}")
        .flush()
        .add(3, null)
        .flush();

    assertThat(table()).containsExactly("1|new", "2|b");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void olderChangeNeverOverwritesANewerRow(boolean oneBatch) {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, ver bigint, v varchar(9))");
    SinkRun sink =
        db.upsertSink("version.field=ver")
            .add(1, "{'v':'shipped','ver':5}")
            .add(2, "{'v':'a','ver':1}");

    (oneBatch ? sink : sink.flush())
        .add(1, "{'v':'packed','ver':4}")
        .add(2, "{'v':'b','ver':2}")
        .add(3, "{'v':'none'}")
        .flush();

    assertThat(table()).containsExactly("1|5|shipped", "2|2|b");
    assertThat(sink.deadLetters()).singleElement().asString().contains("version.field=ver");
  }

  @Test
  void olderDeleteIsIgnoredAndSoIsAnOlderChangeAfterADelete() {
    SinkRun sink = db.upsertSink("version.field=source.lsn", "auto.create=true");
    String one = "{'id':1}";
    sink.add(one, "{'op':'c','after':{'id':1},'source':{'lsn':5}}")
        .flush()
        .add(one, "{'op':'d','before':{},'source':{'lsn':4}}")
        .add(one, null)
        .flush();
    assertThat(created()).containsExactly("1|5");

    sink.add(one, "{'op':'d','before':{},'source':{'lsn':6}}").flush();
    assertThat(created()).isEmpty();
    sink.add(one, "{'op':'u','after':{'id':1},'source':{'lsn':3}}").flush();
    assertThat(created()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"*:last_non_null, true, Oslo", "*:last_non_null, false, Oslo", "'', true, null"})
  void nullKeepsTheStoredValueOnlyIfAsked(String functions, boolean oneBatch, String city) {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, city varchar(9), tier varchar(9))");
    String fields = "city:string tier:string";
    SinkRun sink =
        db.upsertSink("merge.functions=" + functions)
            .add(1, Data.struct(fields, "{'city':'Oslo'}"));

    (oneBatch ? sink : sink.flush()).add(1, Data.struct(fields, "{'tier':'gold'}")).flush();

    assertThat(table()).containsExactly("1|" + city + "|gold");
  }

  @Test
  void unchangedValueStaysAndNeedsAStoredRow() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, body varchar(9), n int)");

    SinkRun sink =
        db.upsertSink("version.field=n")
            .add(1, "{'body':'long','n':1}")
            .add(1, "{'body':'" + MARKER + "','n':2}")
            .flush()
            .add(1, "{'body':'" + MARKER + "','n':0}")
            .add(2, "{'body':'" + MARKER + "','n':2}")
            .flush();

    assertThat(table()).containsExactly("1|long|2");
    assertThat(sink.deadLetters())
        .singleElement()
        .asString()
        .contains("t-0@3", "REPLICA IDENTITY FULL");
  }

  @Test
  void rejectedRecordGoesAloneAndTheOneBeforeItLands() {
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v varchar(3) CHECK (char_length(v) <= 3 AND v <> 'no'))"
            .replace(engine == Engine.SQLITE ? "char_" : "?", ""));

    SinkRun sink =
        db.upsertSink()
            .add(1, "{'v':'ok'}")
            .add(1, "{'v':'toolong'}")
            .add(2, "{'v':'no'}")
            .add(3, "{'v':'yes'}")
            .add("'x'", "{}")
            .flush();

    assertThat(table()).containsExactly("1|ok", "3|yes");
    assertThat(sink.deadLetters()).hasSize(3);
    assertThat(sink.metric("retries")).isZero();
  }

  @Test
  void clashOnAnotherUniqueKeyChangesNoOtherRow() {
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY, email varchar(9) UNIQUE, v int); INSERT INTO t VALUES"
            + " (1, 'a', 1)");

    SinkRun sink =
        db.upsertSink().add(2, "{'email':'a','v':2}").add(3, "{'email':'c','v':3}").flush();

    assertThat(table()).containsExactly("1|a|1", "3|c|3");
    assertThat(sink.deadLetters()).singleElement().asString().contains("t-0@0");
  }

  @Test
  void parentsAndChildrenKeepTheirOrder() {
    db.execute(
        "CREATE TABLE p (id int PRIMARY KEY); CREATE TABLE c (id int PRIMARY KEY, p_id int, FOREIGN"
            + " KEY (p_id) REFERENCES p (id))");

    SinkRun sink =
        db.upsertSink()
            .route("p", 1, "{'id':1}")
            .route("c", 9, "{'p_id':1}")
            .route("c", 9, null)
            .route("p", 1, null)
            .flush();

    assertThat(sink.deadLetters()).isEmpty();
    assertThat(db.rows("SELECT id FROM p UNION SELECT id FROM c")).isEmpty();
  }

  @Test
  void tasksThatWriteTheSameRowsInOtherOrdersBothGoOn() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v varchar(9))");
    List<SinkRun> sinks =
        Stream.generate(() -> db.upsertSink("pk.mode=record_value", "retry.backoff.ms=5"))
            .limit(2)
            .toList();

    for (int round = 0; round < 30; round++) {
      sinks.get(0).add(null, "{'id':1,'v':'a'}").add(null, "{'id':2,'v':'a'}").put();
      sinks.get(1).add(null, "{'id':2,'v':'b'}").add(null, "{'id':1,'v':'b'}").put();
    }

    assertThat(sinks).allSatisfy(sink -> assertThat(sink.flush().deadLetters()).isEmpty());
    assertThat(table()).hasSize(2);
  }

  @Test
  void updateChangesOnlyTheRowsThatAreThere() {
    db.execute(
        "CREATE TABLE t (id int, v varchar(9), w int NOT NULL); INSERT INTO t VALUES (1, 'a', 1),"
            + " (1, 'b', 2)");
    SinkRun sink = db.sink("insert.mode=update", "pk.fields=id", "delete.enabled=false");
    IntStream.range(0, 100).forEach(id -> sink.add(id, "{'v':'new'}"));

    sink.add(1, "{}").add(1, null).flush();

    assertThat(db.rows("SELECT * FROM t ORDER BY w")).containsExactly("1|new|1", "1|new|2");
    assertThat(sink.deadLetters()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"ignore, 1", "fail, 2"})
  void duplicateInsertIsSkippedOrBadAndHidesNoOtherFault(String onDuplicate, int bad) {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, n int NOT NULL)");

    SinkRun sink =
        db.sink("on.duplicate=" + onDuplicate)
            .add(null, "{'id':1,'n':1}")
            .add(null, "{'id':1,'n':2}")
            .add(null, "{'id':2,'n':null}")
            .flush();

    assertThat(table()).containsExactly("1|1");
    assertThat(sink.deadLetters()).hasSize(bad);
  }

  @Test
  void createdTableTakesEveryTypeAndALookupGivesItBack() {
    Schema schema =
        SchemaBuilder.struct()
            .field("small", Schema.INT16_SCHEMA)
            .field("big", Schema.INT64_SCHEMA)
            .field("ok", Schema.BOOLEAN_SCHEMA)
            .field("ratio", Schema.FLOAT64_SCHEMA)
            .field("it's \"odd\" `?`", SchemaBuilder.string().defaultValue("a\\'b").build())
            .field("raw", Schema.BYTES_SCHEMA)
            .field("price", Decimal.schema(2))
            .field("on", org.apache.kafka.connect.data.Date.SCHEMA)
            .field("clock", SchemaBuilder.int64().name("io.debezium.time.MicroTime").build())
            .field("at", SchemaBuilder.int64().name("io.debezium.time.MicroTimestamp").build())
            .build();
    Struct value =
        new Struct(schema)
            .put("small", (short) -3)
            .put("big", Long.MIN_VALUE)
            .put("ok", true)
            .put("ratio", 0.1 + 0.2)
            .put("it's \"odd\" `?`", "é😀\\'")
            .put("raw", new byte[] {0, -1, 39})
            .put("price", new BigDecimal("-12.34"))
            .put("on", new java.util.Date(1_709_251_200_000L))
            .put("clock", 36_000_000_001L)
            .put("at", 1_709_287_200_123_456L);
    SinkRun sink = db.upsertSink("auto.create=true", "auto.evolve=true", "pk.fields=id");

    sink.add("'k'", value)
        .flush()
        .add(
            "'K'",
            Map.of(
                "small", 1, "big", 1, "ok", false, "ratio", 1, "raw", "AA==", "price", 1, "on", 1,
                "clock", 1, "at", 1, "later", "x"))
        .flush();

    assertThat(sink.deadLetters()).isEmpty();
    assertThat(
            Lookups.open(db, true, "table=t;on=k=id")
                .apply(Lookups.records("{'k':'k'}", "{'k':'K'}")))
        .satisfiesExactly(
            row ->
                assertThat(row)
                    .contains(
                        "'small':-3,'big':-9223372036854775808",
                        "'ratio':0.30000000000000004",
                        "é",
                        "'raw':'AP8n'",
                        "-12.34",
                        "'on':'2024-03-01','clock':'10:00:00.000001','at':'2024-03-01T10:00:00.123456','later':null")
                    .containsPattern("'ok':(true|1)"),
            row -> assertThat(row).contains("'a\\\\'b'", "'later':'x'"));
  }

  @Test
  void plainJsonGoesByTheColumnsTypes() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, seen timestamp NULL, tags varchar(99))");

    db.upsertSink("pk.mode=record_value")
        .add(null, "{'id':'1','seen':'2024-03-01T12:00:00+02:00','tags':{'k':[1,2]}}")
        .flush();

    assertThat(table())
        .singleElement()
        .asString()
        .startsWith("1|2024-03-01 10:00:00")
        .endsWith("|{\"k\":[1,2]}");
  }

  @Test
  void alteredTableIsDescribedAgain() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY)");
    SinkRun sink = db.upsertSink("unknown.fields=ignore").add(1, "{'v':'a'}").flush();

    db.execute("ALTER TABLE t ADD v varchar(9)");
    sink.add(2, "{'v':'b'}").flush();

    assertThat(table()).containsExactly("1|null", "2|b");
  }

  @Test
  void missingTableShowsAtSubmissionAndFailsTheTask() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY)");
    SinkRun sink = db.upsertSink().route("absent", 1, "{}");

    assertThat(db.problems("topics=t", "insert.mode=upsert", "delivery.guarantee=exactly_once"))
        .isEmpty();
    assertThat(db.problems("topics=absent")).containsOnlyKeys("table.name.format");
    assertThatThrownBy(sink::flush).hasMessageContaining("no table absent");
    assertThat(sink.deadLetters()).isEmpty();
  }

  private List<String> table() {
    return db.rows("SELECT * FROM t ORDER BY id");
  }

  /** A created table's name keeps its case, which H2 needs quotes for. */
  private List<String> created() {
    return db.rows(engine == Engine.H2 ? "SELECT * FROM \"t\"" : "SELECT * FROM t");
  }

  @Test
  void createdVersionColumnComparesTimesAsTimes() {
    db.upsertSink("auto.create=true", "version.field=at")
        .add("{'id':1}", "{'at':'2024-03-01T10:00:00Z','v':'old'}")
        .flush()
        .add("{'id':1}", "{'at':'2024-03-01T10:00:00.500Z','v':'new'}")
        .flush();

    assertThat(created()).singleElement().asString().endsWith("|new");
  }
}
