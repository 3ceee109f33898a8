package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What could lose a row on PostgreSQL is refused, at submission and by a task, with its cure. */
class SourceValidationTest {
  private static final String BY_ID = "mode=incrementing;incrementing.column.name=id;";
  private static final String BY_TIME = "mode=timestamp;timestamp.column.name=ts;";
  private static final String VIEW = "table.types=VIEW;";
  private static final String QUERY = "topic.prefix=q;query=";

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @BeforeEach
  void createTable() {
    db.execute(
        """
        CREATE TABLE t (id serial PRIMARY KEY, n int, ts timestamp NOT NULL DEFAULT '2024-03-01');
        INSERT INTO t (n) VALUES (1)
        """);
  }

  @AfterEach
  void resetZone() {
    db.execute("ALTER DATABASE tests RESET timezone");
  }

  /** The cure is an option, or else a statement. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "ALTER SEQUENCE t_id_seq CACHE 20 |"
            + BY_ID
            + "timestamp.delay.interval.ms=1 | open.transactions | ALTER SEQUENCE t_id_seq CACHE 1",
        "ALTER TABLE t ALTER id DROP DEFAULT, ALTER id ADD GENERATED ALWAYS AS IDENTITY (SEQUENCE"
            + " NAME own CACHE 20); CREATE VIEW v AS TABLE t |"
            + BY_ID
            + VIEW
            + "batch.max.rows=10 | open.transactions | ALTER SEQUENCE own CACHE 1",
        "ALTER SEQUENCE t_id_seq CACHE 20 | mode=incrementing;incrementing.column.name=k;"
            + QUERY
            + "SELECT id AS k FROM t | open.transactions | ALTER SEQUENCE t_id_seq CACHE 1",
        "CREATE SEQUENCE s CACHE 5; ALTER TABLE t ALTER id DROP DEFAULT; CREATE FUNCTION f()"
            + " RETURNS trigger LANGUAGE plpgsql AS $$BEGIN NEW.id = nextval('s'); RETURN NEW;"
            + " END$$; CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f() |"
            + BY_ID
            + "batch.max.rows=10 | open.transactions | ALTER SEQUENCE s CACHE 1",
        "CREATE MATERIALIZED VIEW m AS TABLE t; CREATE VIEW v AS TABLE m |"
            + BY_TIME
            + VIEW
            + "batch.max.rows=10 | open.transactions | open.transactions=ignore",
        "INSERT INTO t (n) VALUES (NULL) | mode=incrementing;incrementing.column.name=n;"
            + QUERY
            + "TABLE t | validate.non.null | validate.non.null=false",
        "ALTER DATABASE tests SET timezone = 'America/New_York' |"
            + BY_TIME
            + "batch.max.rows=10 | db.timezone | db.timezone=UTC",
        "ALTER DATABASE tests SET timezone = 'Asia/Tokyo' |"
            + BY_TIME
            + "batch.max.rows=10 | db.timezone | db.timezone=UTC"
      })
  void refusalNamesTheLineThatSettlesIt(String setup, String options, String option, String cure) {
    db.execute(setup);

    assertThat(db.sourceProblems(options)).containsOnlyKeys(option);
    assertThat(db.sourceProblems(options).get(option)).contains(cure);
    SourceRun source = db.source(options);
    assertThat(source.failure()).contains(cure);

    if (cure.contains("=")) {
      source.restart(cure);
    } else {
      db.execute(cure);
      source.restart();
    }
    assertThat(source.values(1)).singleElement().asString().contains(":1");
  }

  @Test
  void cachedSequenceOrMaterializedViewThatDoesNotFeedTheCursorIsNoReasonToRefuse() {
    db.execute(
        """
        CREATE TABLE u (other int GENERATED ALWAYS AS IDENTITY (CACHE 20));
        CREATE MATERIALIZED VIEW names AS SELECT 1 AS n, 'one' AS name
        """);

    assertThat(
            db.sourceProblems(
                BY_ID + QUERY + "SELECT id, name FROM t JOIN names USING (n) LEFT JOIN u ON false"))
        .isEmpty();
  }

  @Test
  void foreignTableIsRefusedEvenAsAPartition() {
    db.execute(
        """
        CREATE EXTENSION file_fdw; CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
        CREATE TABLE parted (id int NOT NULL) PARTITION BY RANGE (id);
        CREATE FOREIGN TABLE far PARTITION OF parted DEFAULT SERVER files OPTIONS (filename '/dev/null')
        """);
    String options = BY_ID + "table.types=PARTITIONED TABLE";

    assertThat(db.sourceProblems(options).get("open.transactions"))
        .contains("far is a foreign table");
    assertThat(db.sourceProblems(options, "timestamp.delay.interval.ms=1000")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "ALTER SEQUENCE t_id_seq CACHE 20 |" + BY_ID + "batch.max.rows=10 | CACHE 1",
        "SELECT setval('t_id_seq', 1) |"
            + BY_ID
            + "batch.max.rows=10 | numbers its rows from 2 again",
        "INSERT INTO t (n) VALUES (NULL) | mode=incrementing;incrementing.column.name=n;"
            + QUERY
            + "TABLE t | validate.non.null=false"
      })
  void causeThatArisesLaterStopsTheRunningTask(String change, String options, String words) {
    db.execute("INSERT INTO t (n) VALUES (2)");
    SourceRun source = db.source(options);
    source.take(2);
    db.execute(change);

    assertThat(source.failure()).contains(words);
  }

  @Test
  void toleranceOfAllErrorsIsRefusedUnlessTheLossIsAskedFor() {
    String options = BY_ID + "errors.tolerance= ALL";

    assertThat(db.sourceProblems(options).get("errors.tolerance"))
        .contains("errors.tolerance=none");
    assertThatThrownBy(() -> db.source(options)).hasMessageContaining("skip.failed.rows=true");
    assertThat(db.sourceProblems(options, "skip.failed.rows=true")).isEmpty();
  }

  @Test
  void startAtThePresentIsRefusedWithAFixedTimeUnlessTheTableHasAnOffset() {
    String options = BY_TIME + "timestamp.initial=-1";
    String line =
        db.sourceProblems(options)
            .get("timestamp.initial")
            .replaceAll(".*(timestamp.initial=\\d+).*", "$1");
    SourceRun source = db.source(options);
    assertThat(source.failure()).contains("would move with each restart");

    source.restart(line).assertIdle();
    source.close();
    db.execute("INSERT INTO t (ts) VALUES (now())");
    assertThat(source.restart().column("id", 1)).containsExactly(2);
    source.restart("timestamp.initial=-1").assertIdle();
  }

  @Test
  void userWhoMayNotCreateTheKeysTableGetsTheStatementForIt() {
    String options =
        String.join(";", db.newUser("poller", BY_ID + "reconcile.interval.ms=20;key.form=value"));
    db.execute("GRANT SELECT ON t TO poller");
    Map<String, String> problems = db.sourceProblems(options);
    String advice = problems.get("reconcile.keys.table");
    SourceRun source = db.source(options);
    assertThat(source.failure()).contains("CREATE TABLE", "reconcile.keys.store=memory");
    assertThat(db.sourceProblems(options, "reconcile.keys.store=memory")).isEmpty();

    db.execute(advice.replaceAll(".*(CREATE TABLE [^;]*);.*", "$1"));
    assertThat(db.sourceProblems(options)).containsOnlyKeys("reconcile.keys.table");
    db.execute("GRANT SELECT, INSERT, DELETE ON tenon_source_keys TO poller");
    assertThat(db.sourceProblems(options)).isEmpty();
    source.restart().take(1);
    source.close();
    db.execute("DELETE FROM t");
    assertThat(source.restart().changes(1)).containsExactly("1 null");
  }

  @Test
  void primaryKeyOrDeleteColumnThatChangesWhileTheTaskIsDownStopsIt() {
    db.execute("ALTER TABLE t ADD gone boolean");
    SourceRun source = db.source(BY_ID + "soft.delete.column=gone");
    source.take(1);
    source.close();
    db.execute(
        "ALTER TABLE t RENAME gone TO removed; ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY"
            + " KEY (n); INSERT INTO t (n, removed) VALUES (5, true)");

    assertThat(source.restart().failure()).contains("would look live");
    assertThat(source.restart("soft.delete.column=removed").failure()).contains("key.columns=id");
    assertThat(source.restart("key.columns=id").changes(1)).containsExactly("{'id':2} null");
  }
}
