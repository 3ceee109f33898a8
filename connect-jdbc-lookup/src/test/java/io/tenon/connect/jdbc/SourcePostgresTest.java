package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.fixture.CapturedLog;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.FaultProxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;

/** The guarantee on PostgreSQL, and its conditions. */
class SourcePostgresTest {
  private static final String BY_TIME = "mode=timestamp+incrementing;timestamp.column.name=ts";

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @BeforeEach
  void createTable() {
    db.execute(
        "CREATE TABLE t (id serial PRIMARY KEY, v text, ts timestamptz NOT NULL DEFAULT now())");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        BY_TIME + "| SELECT 1 | DEFAULT",
        BY_TIME
            + ";connection.user=outsider;connection.password=pw;timestamp.delay.interval.ms=1 |"
            + " SELECT 1 | DEFAULT",
        "mode=incrementing | SELECT nextval('t_id_seq') | currval('t_id_seq')"
      })
  void transactionThatHasNotYetWrittenHoldsTheCursorAndIsNamed(
      String options, String first, String id) throws SQLException {
    if (options.contains("outsider")) {
      db.newUser("outsider");
      db.execute("GRANT SELECT ON t TO outsider");
    }
    CapturedLog log = db.closeLater(new CapturedLog());
    SourceRun source = db.source(options);
    Connection late = db.begin(first);
    db.execute("INSERT INTO t (v) VALUES ('early')");

    log.await("An open transaction of process " + late.unwrap(PGConnection.class).getBackendPID());
    late.createStatement().execute("INSERT INTO t (id, v) VALUES (" + id + ", 'late')");
    late.commit();

    assertThat(source.column("v", 2)).containsExactly("late", "early");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ALTER TABLE t DROP ts", "ALTER TABLE t RENAME ts TO at", "DROP TABLE t"})
  void tableThatChangesWhileItIsPlannedFailsNoTask(String change) throws SQLException {
    db.execute("CREATE TABLE u (id serial PRIMARY KEY, v text); INSERT INTO u (v) VALUES ('u')");
    db.execute("INSERT INTO t (v) VALUES ('t')");
    Connection changing = db.begin(change);
    SourceRun source = db.source("mode=incrementing;table.whitelist=t,u");
    Await.until(
        "the plan to wait", () -> !db.rows("SELECT FROM pg_locks WHERE NOT granted").isEmpty());

    changing.commit();

    Object[] left = change.startsWith("DROP") ? new Object[] {"u"} : new Object[] {"t", "u"};
    assertThat(source.column("v", left.length)).containsExactlyInAnyOrder(left);
  }

  @Test
  void numbersWaitOnlyForTheirOwnTableAndWithIgnoreNothingWaits() {
    db.execute("CREATE TABLE u (id serial)");
    db.begin("INSERT INTO u DEFAULT VALUES");
    db.execute("INSERT INTO t (v) VALUES ('a')");

    assertThat(db.source("mode=incrementing;table.whitelist=t").column("v", 1))
        .containsExactly("a");
    assertThat(
            db.source(BY_TIME, "name=other;table.whitelist=t;open.transactions=ignore")
                .column("v", 1))
        .containsExactly("a");
  }

  @Test
  void timeWithNoZoneIsSafeThoughItsWritersAreWestOfTheConfiguredZone() throws SQLException {
    db.execute(
        "ALTER TABLE t ALTER ts TYPE timestamp, ALTER ts SET DEFAULT now() AT TIME ZONE"
            + " 'America/New_York'");
    SourceRun source = db.source(BY_TIME);
    Connection late = db.begin("INSERT INTO t (v) VALUES ('late')");
    db.execute("INSERT INTO t (v) VALUES ('early')");

    Await.until("the hold to show", () -> source.metric("cursor-held-ms") > 1500);
    late.commit();

    assertThat(source.column("v", 2)).containsExactly("late", "early");
  }

  @Test
  void timesThatAreCutToSecondsAreNotPassedWithinTheirSecond() {
    db.execute("ALTER TABLE t ALTER ts SET DEFAULT date_trunc('second', now())");
    SourceRun source = db.source(BY_TIME);
    for (int id = 15; id > 0; id--) {
      db.execute("INSERT INTO t (id) VALUES (" + id + ")");
      Await.pause(Duration.ofMillis(100));
    }

    assertThat(source.column("id", 15)).doesNotHaveDuplicates();
  }

  @Test
  void parentGivesTheRowsOfItsChildrenThoughTheirKeysRepeat() {
    db.execute(
        "CREATE TABLE child () INHERITS (t); INSERT INTO t SELECT generate_series(1, 10); INSERT"
            + " INTO child TABLE t");

    assertThat(db.source("mode=incrementing;table.whitelist=t;batch.max.rows=1").column("id", 20))
        .isEqualTo(IntStream.range(2, 22).mapToObj(n -> n / 2).toList());
  }

  /** A function of that name earlier in the search path stands in for the server's clock. */
  @Test
  void rowsWrittenAfterTheClockStepsBackAreRead() {
    db.execute(
        """
        CREATE SCHEMA other; CREATE TABLE other.clock AS SELECT interval '0' AS behind;
        CREATE FUNCTION statement_timestamp() RETURNS timestamptz LANGUAGE sql
          AS 'SELECT pg_catalog.statement_timestamp() - behind FROM other.clock';
        INSERT INTO t (v, ts) VALUES ('old', now() - interval '2 h'), ('before', now() - interval '2 s')
        """);
    String options =
        BY_TIME
            + ";table.whitelist=t;connection.url="
            + db.client().url()
            + "?currentSchema=public,pg_catalog";
    SourceRun running = db.source(options);
    SourceRun exact = db.source(options, "name=exact;exactly.once.support=required");
    SourceRun stopped = db.source(options, "name=stopped");
    Stream.of(running, exact, stopped).forEach(source -> source.take(2));
    stopped.close();

    db.execute(
        "UPDATE other.clock SET behind = '1 h'; INSERT INTO t (v, ts) VALUES ('after', now() -"
            + " interval '1 h')");

    assertThat(running.column("v", 1)).containsExactly("after");
    assertThat(exact.failure()).contains("clock has stepped back", "{\"timestamp\": ");
    assertThat(stopped.restart().failure()).contains("clock has stepped back");
  }

  @Test
  void storedKeysKeepTheirValuesThroughEveryTypeAndAWiderOne() {
    db.execute(
        """
        CREATE TABLE k (n int, d numeric(6, 2), u uuid, b bytea, day date, ts timestamptz, tags text[],
          f float8, flag boolean, PRIMARY KEY (n, d, u, b, day, ts, tags, f, flag));
        INSERT INTO k SELECT n, 100, md5('')::uuid, '\\x00ff', '1960-01-02', '2024-03-01 10:00:00.123456',
          '{"a;b", NULL, ""}', 0.1, true FROM generate_series(1, 2) n
        """);
    SourceRun source =
        db.source(
            "mode=incrementing;incrementing.column.name=n;table.whitelist=k;reconcile.interval.ms=20");
    Struct sent = (Struct) source.take(2).get(0).key();
    source.close();
    db.execute(
        "DELETE FROM k WHERE n = 1; ALTER TABLE k ALTER n TYPE bigint, ALTER d TYPE numeric(9, 3)");

    Struct deleted = (Struct) source.restart().take(1).get(0).key();
    assertThat(deleted.get("n")).isEqualTo(1L);
    assertThat(deleted.get("d")).hasToString("100.000");
    Stream.of("u", "b", "day", "ts", "tags", "f", "flag")
        .forEach(column -> assertThat(deleted.get(column)).isEqualTo(sent.get(column)));
    source.assertIdle();
  }

  @Test
  void lossOfTheSoftDeleteColumnFailsTheTask() {
    db.execute("ALTER TABLE t ADD gone boolean; INSERT INTO t DEFAULT VALUES");
    SourceRun source = db.source("mode=incrementing;soft.delete.column=gone");
    source.take(1);
    db.execute("ALTER TABLE t RENAME gone TO removed; INSERT INTO t (removed) VALUES (true)");

    assertThat(source.failure()).contains("soft.delete.column", "would look live");
  }

  @Test
  void lastingOutageFailsTheTask() {
    FaultProxy proxy = db.closeLater(new FaultProxy(TestDatabase.SERVER.port()));
    SourceRun source =
        db.source(
            "mode=incrementing;retry.timeout.ms=0",
            "connection.url=" + db.client().url(proxy.port()));
    db.execute("INSERT INTO t (v) VALUES ('a')");
    source.take(1);
    proxy.close();

    assertThat(source.failure()).contains("retry.timeout.ms");
    assertThat(source.metric("retries")).isPositive();
  }

  @Test
  void delayKeepsTheCursorBehindTheClock() {
    db.execute(
        "INSERT INTO t (v, ts) VALUES ('old', now() - interval '2 h'), ('new', now() - interval '10"
            + " min')");
    SourceRun source = db.source(BY_TIME, "timestamp.delay.interval.ms=3600000");

    assertThat(source.column("v", 1)).containsExactly("old");
    source.assertIdle();
  }

  @ParameterizedTest
  @ValueSource(strings = {BY_TIME, "mode=incrementing", "mode=timestamp;timestamp.column.name=ts"})
  void idlePollReadsNoTableAndLeavesNoTransaction(String options) {
    db.execute(
        "CREATE INDEX ON t (ts); INSERT INTO t (ts) SELECT now() - n * interval '1 s' FROM"
            + " generate_series(1, 5000) n; ANALYZE t");
    SourceRun source = db.source(options);
    source.take(5000);
    source.close();
    long before = rowsVisited();

    source.restart().assertIdle();
    source.restart("poll.interval.ms=600000");
    Await.until("a poll", () -> source.metric("pages") > 0);
    Await.until(
        "its transaction to end",
        () ->
            db.client()
                    .number(
                        "SELECT count(*) FROM pg_stat_activity WHERE xact_start IS NOT NULL AND"
                            + " backend_type = 'client backend'")
                == 1);
    source.close();

    assertThat(rowsVisited() - before).isLessThan(200);
  }

  @Test
  void rowsBeyondTheMemoryOfAPageArriveWhole() {
    db.execute(
        "CREATE TABLE wide AS SELECT n, repeat(n::text, 1000000) AS body FROM generate_series(10,"
            + " 29) n");

    assertThat(
            db.source("mode=bulk;table.whitelist=wide;poll.interval.ms=600000").column("body", 20))
        .extracting(body -> body.toString().length() + body.toString().substring(0, 2))
        .isEqualTo(IntStream.range(10, 30).mapToObj(n -> "2000000" + n).toList());
  }

  /** A session reports its figures when it ends. */
  private long rowsVisited() {
    Await.until(
        "the source's session to end",
        () ->
            db.client()
                    .number(
                        "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client"
                            + " backend'")
                == 1);
    return db.client()
        .number(
            "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_user_tables WHERE relid ="
                + " 't'::regclass");
  }
}
