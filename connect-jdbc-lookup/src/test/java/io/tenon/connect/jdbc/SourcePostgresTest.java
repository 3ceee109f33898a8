package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.Await;
import io.tenon.connect.localstack.CapturedLog;
import io.tenon.connect.localstack.Database;
import io.tenon.connect.localstack.FaultProxy;
import io.tenon.connect.localstack.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
        BY_TIME + ";connection.user=outsider;connection.password=pw | SELECT 1 | DEFAULT",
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

  @Test
  void materializedViewAndNullCursorAndReturnedTableAreWarnedOf() {
    String view = "CREATE MATERIALIZED VIEW m AS VALUES (1), (NULL)";
    db.execute(view);
    CapturedLog log = db.closeLater(new CapturedLog());

    db.source(
        "mode=incrementing;incrementing.column.name=column1;table.types=MATERIALIZED"
            + " VIEW;table.poll.interval.ms=50");
    Stream.of("cannot watch", "whose cursor is null").forEach(log::await);
    db.execute("DROP MATERIALIZED VIEW m");
    log.await("is no longer there");
    db.execute(view);

    log.await("If it was made anew");
    assertThat(log.text()).contains("public.m is there again");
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

  @Test
  void standbyPreparedTransactionsAndCachedSequenceAreWarnedOf() throws IOException {
    Postgres server = Engine.STACK.startPostgres();
    try (Database other = server.createDatabase("shop")) {
      other.execute("CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY (CACHE 20) PRIMARY KEY)");
      other.execute("ALTER SYSTEM SET max_prepared_transactions = 2");
      Path data = Path.of(other.rows("SHOW data_directory").get(0));
      server.stop();
      Files.createFile(data.resolve("standby.signal")).toFile().setWritable(true, false);
      server.start();
      CapturedLog log = db.closeLater(new CapturedLog());

      db.source("mode=incrementing", "connection.url=" + other.url());

      Stream.of("is a standby", "allows prepared transactions", "ALTER SEQUENCE t_id_seq CACHE 1")
          .forEach(log::await);
    } finally {
      db.closePlugins();
      server.stop();
    }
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

    assertThat(rowsVisited() - before).isLessThan(100);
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
