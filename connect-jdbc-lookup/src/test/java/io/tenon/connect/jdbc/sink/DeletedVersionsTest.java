package io.tenon.connect.jdbc.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.jdbc.Engine;
import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.process.Await;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A change that is older than its key's delete never brings the row back, on any database. */
@ParameterizedClass
@MethodSource("io.tenon.connect.jdbc.Engine#all")
class DeletedVersionsTest {
  private static final String COLUMN = "version.column=v";

  @RegisterExtension final TestDatabase db;

  private final Engine engine;

  DeletedVersionsTest(Engine engine) {
    this.engine = engine;
    db = new TestDatabase(engine);
  }

  /** Each key meets its old change at another time. */
  @ParameterizedTest
  @CsvSource({
    "source.lsn, true",
    "source, true",
    "source.ts_ms, true",
    "after.v, true",
    "v, true",
    "v, false",
    "key.v, false"
  })
  void oldChangeLosesInOneBatchAcrossBatchesAndAcrossARestart(String path, boolean enveloped) {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v bigint)");
    String[] options = {"version.field=" + path, COLUMN, "pk.fields=id"};
    SinkRun sink = db.upsertSink(options);
    for (int id = 1; id <= 3; id++) {
      add(sink, enveloped, id, "c", 10);
      add(sink, enveloped, id, "u", 25);
      (id == 1 ? sink : sink.flush()).put();
      add(sink, enveloped, id, "d", 30);
      if (id == 1) {
        add(sink, enveloped, id, "u", 20);
      }
    }
    add(sink.flush(), enveloped, 2, "u", 20).flush();
    assertThat(sink.metric("records-skipped")).isEqualTo(2);
    assertThat(sink.deadLetters()).isEmpty();
    db.closePlugins();

    sink = db.upsertSink(options);
    add(sink.seek(100), enveloped, 3, "u", 20).flush();
    assertThat(table()).isEmpty();

    add(sink, enveloped, 3, "c", 40).flush();
    assertThat(table()).containsExactly("3|40");
  }

  @Test
  void timesAndKeysOfSeveralTypesAreRemembered() {
    db.execute(
        "CREATE TABLE t (shop varchar(9), born date, v "
            + engine.localTime()
            + ", PRIMARY KEY (shop, born))");
    String key = "{'shop':'Oslo','born':'2001-02-03'}";
    String other = "{'shop':'Bern','born':'2001-02-03'}";
    SinkRun sink = db.intolerantSink("insert.mode=upsert", "version.field=v");

    sink.add(key, "{'v':'2024-03-01T10:00:00.5'}").flush().add(key, null).flush();
    sink.add(key, "{'v':'2024-03-01T10:00:00'}").add(other, "{'v':'2024-03-01T09:00:00'}").flush();
    assertThat(db.rows("SELECT shop FROM t")).containsExactly("Bern");

    sink.add(key, "{'v':'2024-03-01T10:00:00.75'}").flush();
    assertThat(db.rows("SELECT shop FROM t ORDER BY shop")).containsExactly("Bern", "Oslo");
  }

  @Test
  void deleteThatArrivesFirstKnowsTheVersionInItsBefore() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v bigint)");

    db.upsertSink("version.field=after.v")
        .add(1, "{'op':'d','before':{'id':1,'v':7}}")
        .add(2, "{'op':'d','before':{'id':2,'v':0}}")
        .flush()
        .add(1, "{'op':'u','after':{'id':1,'v':6}}")
        .add(2, "{'op':'c','after':{'id':2,'v':-1}}")
        .flush();

    assertThat(table()).containsExactly("2|-1");
  }

  @Test
  void rowThatTheSourceCreatesAgainMayStartItsCounterAgain() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v bigint)");
    SinkRun sink = db.upsertSink("version.field=v");

    for (int replay = 0; replay < 2; replay++) {
      sink.add(1, event("c", 0, 10)).add(1, event("u", 5, 20)).flush();
      sink.add(1, event("d", 0, 30)).add(1, null).flush();
      sink.add(1, event("c", 0, 40)).flush().add(1, event("u", 1, 50)).flush();

      assertThat(table()).containsExactly("1|1");
    }
  }

  @Test
  void replayOfATombstoneLeavesTheRowThatFollowedIt() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v bigint, a int, b int)");

    for (int replay = 0; replay < 2; replay++) {
      db.upsertSink("version.field=v", "delivery.guarantee=at_least_once")
          .at(1000)
          .add(1, "{'v':1,'a':0}")
          .add(1, null)
          .add(1, "{'v':2,'a':7}")
          .add(1, "{'v':3,'b':8}")
          .flush();

      assertThat(table()).containsExactly("1|3|7|8");
    }
  }

  @Test
  void markersExpire() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v bigint)");
    SinkRun sink =
        db.upsertSink("version.field=source.lsn", COLUMN, "version.delete.retention.ms=1");
    sink.add(1, event("d", 0, 30)).flush();
    assertThat(markers()).hasSize(1);

    Await.until(
        "the marker to expire",
        () -> {
          sink.add(2, event("u", 0, 40)).flush();
          return markers().isEmpty();
        });
  }

  @Test
  void tableThatTheSinkCreatesAnewHasNoDeletes() {
    String[] options = {"version.field=v", "auto.create=true", "pk.fields=id"};
    db.upsertSink(options).add(1, "{'v':9}").add(1, null).flush();
    db.closePlugins();
    db.execute("DROP TABLE " + (engine == Engine.H2 ? "\"t\"" : "t"));

    SinkRun sink = db.upsertSink(options).add(1, "{'v':1}").flush();

    assertThat(sink.metric("rows-written")).isEqualTo(1);
  }

  /** The tasks hold a key's delete and its older change at about the same time. */
  @Test
  void twoTasksThatRaceLeaveNoDeletedRow() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v bigint)");
    String[] options = {"version.field=source.ver", COLUMN, "retry.backoff.ms=1"};
    SinkRun deleter = db.upsertSink(options);
    SinkRun writer = db.upsertSink(options);

    for (int id = 0; id < 25; id++) {
      writer.add(id, "{'op':'u','after':{},'source':{'ver':1}}").put();
      deleter.add(id, "{'op':'d','before':{},'source':{'ver':2}}").put();
      writer.flush();
      deleter.flush();
    }

    assertThat(table()).isEmpty();
  }

  private static SinkRun add(SinkRun sink, boolean enveloped, int id, String op, int version) {
    String plain = op.equals("d") ? null : "{'v':" + version + "}";
    return sink.add(
        "{'id':" + id + ",'v':" + version + "}", enveloped ? event(op, version, version) : plain);
  }

  /** A row's {@code v} is overwritten by a version that comes from the source. */
  private static String event(String op, int version, int lsn) {
    return "{'op':'%s','after':%s,'source':{'lsn':%d,'ts_ms':%d}}"
        .formatted(op, op.equals("d") ? null : "{'v':" + version + "}", lsn, lsn);
  }

  private List<String> markers() {
    return db.rows("SELECT id FROM tenon_versions WHERE kind = 'marker'");
  }

  private List<String> table() {
    return db.rows("SELECT * FROM t ORDER BY id");
  }
}
