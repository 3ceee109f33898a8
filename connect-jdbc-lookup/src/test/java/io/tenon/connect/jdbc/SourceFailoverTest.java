package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.database.Postgres;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Standbys, restores and prepared transactions, on a PostgreSQL server of their own. */
class SourceFailoverTest {
  private static final String BY_ID = "mode=incrementing";
  private static final String BY_TIME = "mode=timestamp+incrementing;timestamp.column.name=ts";

  private static Postgres server;
  private static Database shop;
  private static Path data;

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @BeforeAll
  static void startServer() {
    server = Engine.STACK.startPostgres();
    shop = server.createDatabase("shop");
    shop.execute("ALTER SYSTEM SET max_prepared_transactions = 2");
    shop.execute("ALTER SYSTEM SET fsync = off");
    data = Path.of(shop.rows("SHOW data_directory").get(0));
    server.stop();
    server.start();
  }

  @AfterAll
  static void stopServer() {
    shop.close();
    server.stop();
  }

  @BeforeEach
  void createTable() {
    shop.execute(
        "DROP TABLE IF EXISTS t; CREATE TABLE t (id serial PRIMARY KEY, v text, ts timestamptz NOT"
            + " NULL DEFAULT now())");
  }

  @ParameterizedTest
  @ValueSource(strings = {BY_ID, BY_TIME})
  void transactionThatIsPreparedWhileTheCursorWaitsIsStillWaitedFor(String mode)
      throws SQLException {
    SourceRun source = source(mode);
    try (Connection late = shop.connect()) {
      late.createStatement().execute("BEGIN; INSERT INTO t (v) VALUES ('late')");
      insert("early");
      Await.until("the hold to show", () -> source.metric("cursor-held-ms") > 300);
      late.createStatement().execute("PREPARE TRANSACTION 'late'");
    }
    try {
      Await.until("the hold to last", () -> source.metric("cursor-held-ms") > 1500);
    } finally {
      shop.execute("COMMIT PREPARED 'late'");
    }

    assertThat(source.column("v", 2)).containsExactly("late", "early");
  }

  @Test
  void standbyIsRefusedAndWaitedForAndItsPromotionLosesNothing() {
    insert("a");
    insert("b");
    SourceRun source = source(BY_ID);
    source.take(2);
    shop.execute("UPDATE t SET v = 'updated'");
    server.stop();
    startAsStandby();

    assertThat(db.sourceProblems(BY_ID, url()).get("open.transactions"))
        .contains("is a standby", "timestamp.delay.interval.ms");
    assertThat(db.sourceProblems(BY_ID, url(), "timestamp.delay.interval.ms=1000")).isEmpty();
    assertThat(db.sourceProblems("mode=bulk;reconcile.interval.ms=1000", url()))
        .containsOnlyKeys("reconcile.keys.store");
    assertThat(source(BY_ID + ";name=new;retry.timeout.ms=0").failure()).contains("is a standby");
    shop.execute("SELECT pg_promote()");
    insert("c");

    assertThat(source.column("v", 1)).containsExactly("c");
  }

  @Test
  void failoverThatLosesRowsStopsTheTaskAndTheRereadSendsTheirTombstones() {
    insert("kept");
    Path backup = backUp();
    insert("lost");
    insert("lost");
    List<SourceRun> sources =
        List.of(source(BY_ID + ";reconcile.interval.ms=600000"), source(BY_TIME + ";name=by-time"));
    sources.forEach(source -> source.take(3));
    restore(backup);
    startAsStandby();
    shop.execute("SELECT pg_promote()");
    insert("new");

    sources.forEach(source -> assertThat(source.failure()).contains("fail-over or a restore"));
    assertThat(sources.get(0).restart("on.table.replaced=reread").changes(3))
        .extracting(change -> change.replaceAll(",'ts.*", ""))
        .containsExactlyInAnyOrder(
            "{'id':3} null", "{'id':1} {'id':1,'v':'kept'", "{'id':2} {'id':2,'v':'new'");
  }

  @Test
  void restoredServerThatHasPassedTheOffsetAgainHasItsNewRowsRead() {
    insert("kept");
    Path backup = backUp();
    insert("lost");
    SourceRun source = source(BY_ID);
    source.take(2);
    source.close();
    restore(backup);
    server.start();
    insert("same number");
    insert("next");
    shop.execute("SELECT pg_switch_wal()");

    assertThat(source.restart().column("v", 2)).containsExactly("same number", "next");
  }

  /** An offset remembers 16 rows. The tables have no time that could show a row to be the same. */
  @Test
  void restartAfterAnUpdateOfEveryRowStopsNothingAndRepeatsNothing() {
    shop.execute(
        """
        CREATE TABLE many (id serial PRIMARY KEY, status text);
        CREATE TABLE few (id serial PRIMARY KEY, status text);
        CREATE TABLE no_sequence (id int PRIMARY KEY, status text);
        INSERT INTO many (status) SELECT 'new' FROM generate_series(1, 40);
        INSERT INTO few (status) SELECT 'new' FROM generate_series(1, 3);
        INSERT INTO no_sequence TABLE many
        """);
    SourceRun source =
        source(BY_ID + ";incrementing.column.name=id;table.whitelist=many,few,no_sequence");
    source.take(83);
    source.close();
    shop.execute(
        """
        UPDATE many SET status = 'done';
        UPDATE few SET status = 'done';
        UPDATE no_sequence SET status = 'done'
        """);
    server.stop();
    server.start();
    shop.execute(
        """
        INSERT INTO many (status) VALUES ('next');
        INSERT INTO few (status) VALUES ('next');
        INSERT INTO no_sequence VALUES (41, 'next')
        """);

    assertThat(source.restart().column("status", 3)).containsExactly("next", "next", "next");
    source.close();
    shop.execute("DROP TABLE many, few, no_sequence");
  }

  private SourceRun source(String options) {
    return db.source(options, url());
  }

  private static String url() {
    return "connection.url=" + shop.url();
  }

  private static void insert(String value) {
    shop.execute("INSERT INTO t (v) VALUES ('" + value + "')");
  }

  private static Path backUp() {
    Path backup = data.resolveSibling("backup");
    server.stop();
    run("cp", "-a", data.toString(), backup.toString());
    server.start();
    return backup;
  }

  /** Leaves the server stopped. */
  private static void restore(Path backup) {
    server.stop();
    run("rm", "-r", data.toString());
    run("mv", backup.toString(), data.toString());
  }

  private static void startAsStandby() {
    Unchecked.call(
        () -> Files.createFile(data.resolve("standby.signal")).toFile().setWritable(true, false));
    server.start();
  }

  private static void run(String... command) {
    assertThat(Unchecked.call(() -> new ProcessBuilder(command).start().waitFor())).isZero();
  }
}
