package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.process.Await;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the source does on every database. */
@ParameterizedClass
@MethodSource("io.tenon.connect.jdbc.Engine#all")
class SourceContractTest {
  private static final String BY_ID = "mode=incrementing;incrementing.column.name=id";
  private static final String BY_TIME = "mode=timestamp;timestamp.column.name=ts";
  private static final String TIME = "'2024-03-01 10:00:00.123456'";

  @RegisterExtension final TestDatabase db;
  private final Engine engine;

  SourceContractTest(Engine engine) {
    this.engine = engine;
    db = new TestDatabase(engine);
  }

  @Test
  void numberedRowsAreKeyedAndResumeAfterARestartAndAnAlter() {
    db.execute("CREATE TABLE t (id int NOT NULL PRIMARY KEY, v varchar(9))");
    db.execute("INSERT INTO t VALUES (-5, 'a'), (2, NULL), (3, 'c')");
    SourceRun source = db.source(BY_ID, "batch.max.rows=1;topic.prefix=shop.");

    assertThat(lower(source.changes(2)))
        .containsExactly("{'id':-5} {'id':-5,'v':'a'}", "{'id':2} {'id':2,'v':null}");
    assertThat(source.restart().take(1).get(0).topic()).isEqualToIgnoringCase("shop.t");

    db.execute("ALTER TABLE t ADD COLUMN n int");
    db.execute("INSERT INTO t VALUES (4, 'd', 7)");
    assertThat(lower(source.values(1))).containsExactly("{'id':4,'v':'d','n':7}");
    db.execute("ALTER TABLE t DROP COLUMN v");
    db.execute("INSERT INTO t VALUES (5, 8)");
    assertThat(lower(source.values(1))).containsExactly("{'id':5,'n':8}");
    source.assertIdle();
  }

  @ParameterizedTest
  @ValueSource(strings = {"batch.max.rows=2", "query.suffix=LIMIT 2"})
  void rowsOfOneTimeSurviveAPageBoundaryAndARestart(String pages) {
    db.execute(
        "CREATE TABLE t (code varchar(9) NOT NULL PRIMARY KEY, ts "
            + engine.localTime()
            + " NOT NULL)");
    db.execute(
        "INSERT INTO t VALUES ('c', @), ('a', @), ('b', @), ('0', '2024-03-01 10:00:01')"
            .replace("@", TIME));
    SourceRun source = db.source(BY_TIME, pages);

    assertThat(lower(source.values(2)))
        .containsExactly(
            "{'code':'a','ts':1709287200123456}", "{'code':'b','ts':1709287200123456}");
    assertThat(lower(source.restart().values(2)))
        .containsExactly(
            "{'code':'c','ts':1709287200123456}", "{'code':'0','ts':1709287201000000}");
    source.assertIdle();
  }

  @Test
  void rowsOfOneTimeAndNoKeyAreRepeatedButNotLost() {
    db.execute("CREATE TABLE t (n int, ts " + engine.localTime() + " NOT NULL)");
    db.execute(
        "INSERT INTO t VALUES (0, '2024-01-01 00:00:00'), (1, @), (2, @), (3, @)"
            .replace("@", TIME));
    SourceRun source = db.source(BY_TIME, "query.suffix=LIMIT 2");

    assertThat(source.take(3)).allMatch(record -> record.key() == null);
    assertThat(source.restart().values(3))
        .extracting(row -> row.charAt(5))
        .containsExactlyInAnyOrder('1', '2', '3');
    source.assertIdle();
  }

  @Test
  void updatesComeInTheOrderOfTimeAndNumberAndAMarkBecomesATombstone() {
    db.execute(
        "CREATE TABLE t (id int NOT NULL PRIMARY KEY, gone boolean, ts "
            + engine.localTime()
            + " NOT NULL)");
    db.execute(
        "INSERT INTO t VALUES (2, false, @), (1, NULL, @), (3, false, '2024-01-01 00:00:00')"
            .replace("@", TIME));
    SourceRun source =
        db.source(
            BY_TIME, BY_ID, "mode=Timestamp+Incrementing;soft.delete.column=GONE;key.form=value");

    assertThat(source.take(3))
        .allMatch(record -> record.value() != null)
        .extracting(record -> record.key().toString())
        .containsExactly("3", "1", "2");
    db.execute("UPDATE t SET gone = true, ts = '2024-03-02 00:00:00' WHERE id = 1");
    assertThat(source.changes(1)).containsExactly("1 null");
    assertThat(source.metric("tombstones")).isEqualTo(1);
  }

  @Test
  void bulkReadsAllRowsAtEachPollAndRowsDeletedOutrightGetTombstones() {
    db.execute("CREATE TABLE t (a int NOT NULL, b varchar(9) NOT NULL, PRIMARY KEY (a, b))");
    db.execute("INSERT INTO t VALUES (1, 'x'), (1, 'y'), (2, 'x')");
    SourceRun bulk = db.source("mode=bulk;batch.max.rows=1");

    List<SourceRecord> twice = bulk.take(6);
    assertThat(twice.subList(0, 3))
        .doesNotHaveDuplicates()
        .isEqualTo(twice.subList(3, 6))
        .allMatch(record -> record.sourceOffset() == null);

    bulk.restart("poll.interval.ms=600000", "reconcile.interval.ms=20").take(3);
    db.execute("DELETE FROM t WHERE b = 'y'");
    assertThat(lower(bulk.changes(1))).containsExactly("{'a':1,'b':'y'} null");
    bulk.assertIdle();
    assertThat(bulk.metric("known-keys")).isEqualTo(2);
  }

  @Test
  void viewAndQueryWithAWhereOfItsOwnAreRead() {
    db.execute("CREATE TABLE t (id int NOT NULL PRIMARY KEY, n int)");
    db.execute("CREATE VIEW v AS SELECT id FROM t WHERE n > 1");
    db.execute("INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)");

    assertThat(lower(db.source(BY_ID, "table.types=view;key.columns=id").changes(2)))
        .containsExactly("{'id':2} {'id':2}", "{'id':3} {'id':3}");
    SourceRun query =
        db.source(
            BY_ID,
            "name=query;query=SELECT t.id, n FROM t WHERE n = 1 OR n = 3;",
            "topic.prefix=odd");
    assertThat(query.take(1).get(0))
        .matches(record -> record.topic().equals("odd") && record.valueSchema().name() == null)
        .extracting(SourceRecord::sourcePartition)
        .isEqualTo(Map.of("query", "query"));
    assertThat(lower(query.restart().values(1))).containsExactly("{'id':3,'n':3}");
    query.assertIdle();
  }

  @Test
  void tablesAreSpreadOverTasksAndFoundAsTheyAppear() {
    Stream.of("in1", "in2", "in_not", "other").forEach(this::createWithARow);
    SourceRun source =
        db.source(
            BY_ID,
            "tasks.max=2;table.poll.interval.ms=50",
            "table.include.list=(.*\\.)?in.*;table.exclude.list=.*not");

    assertThat(lower(source.take(2).stream().map(SourceRecord::topic).toList()))
        .containsExactlyInAnyOrder("in1", "in2");
    assertThat(List.of(source.metric(0, "tables"), source.metric(1, "tables"))).containsOnly(1L);
    createWithARow("in3");
    db.execute("DROP TABLE in1");
    assertThat(source.take(1).get(0).topic()).isEqualToIgnoringCase("in3");
    Await.until(
        "the dropped table to go",
        () -> source.metric(0, "tables") + source.metric(1, "tables") == 2);
  }

  @Test
  void databaseThatHidesItsTransactionsNeedsADelayForACursorOfTimes() {
    db.execute("CREATE TABLE t (ts " + engine.localTime() + " NOT NULL)");
    boolean hides = engine == Engine.SQLITE || engine == Engine.H2;

    assertThat(db.sourceProblems(BY_TIME).keySet())
        .isEqualTo(hides ? Set.of("open.transactions") : Set.of());
    assertThat(db.sourceProblems(BY_TIME, "timestamp.delay.interval.ms=60000")).isEmpty();
  }

  private void createWithARow(String table) {
    db.execute("CREATE TABLE " + table + " (id int NOT NULL PRIMARY KEY)");
    db.execute("INSERT INTO " + table + " VALUES (1)");
  }

  /** H2 keeps names in upper case. */
  private static List<String> lower(List<String> texts) {
    return texts.stream().map(text -> text.toLowerCase(Locale.ROOT)).toList();
  }
}
