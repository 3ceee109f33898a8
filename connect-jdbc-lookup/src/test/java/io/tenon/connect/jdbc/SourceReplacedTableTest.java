package io.tenon.connect.jdbc;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.fixture.CapturedLog;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A table that is created anew, truncated or taken back, and changes that only look like that. */
@ParameterizedClass
@MethodSource("engines")
class SourceReplacedTableTest {
  private static final String BY_ID = "mode=incrementing;incrementing.column.name=id";
  private static final String BY_TIME = "mode=timestamp;timestamp.column.name=ts";
  private static final String STOPS = "on.table.replaced=reread";

  @RegisterExtension final TestDatabase db;
  private final Engine engine;

  SourceReplacedTableTest(Engine engine) {
    this.engine = engine;
    db = new TestDatabase(engine);
  }

  /** A pooler changes nothing here. */
  static Stream<Engine> engines() {
    return Engine.all().stream().filter(engine -> engine != Engine.PGBOUNCER);
  }

  @BeforeEach
  void createTable() {
    db.execute(
        "CREATE TABLE t (id "
            + engine.serial()
            + " PRIMARY KEY, v varchar(9), ts "
            + (engine == Engine.H2 ? "timestamp with time zone" : engine.stamp().split(" ", 2)[0])
            + " NOT NULL)");
  }

  /** Thirty rows are more than an offset remembers, and two end below the offset. */
  @ParameterizedTest
  @CsvSource({
    "drop, false, 30, " + BY_ID,
    "truncate, true, 2, " + BY_ID,
    "truncate, false, 30, " + BY_ID + ";query=SELECT * FROM t;topic.prefix=q"
  })
  void tableWhoseNumbersStartAgainIsReadWholeOrStopsTheTask(
      String how, boolean running, int rows, String options) {
    insert("old", 20);
    SourceRun source = db.source(options);
    source.take(20);
    if (!running) {
      source.close();
    }
    empty(how);
    insert("new", rows);
    if (!running) {
      source.restart();
    }

    // SQLite reuses numbers in ordinary use, so there the rows that are new are simply read.
    if (engine != Engine.SQLITE || source.failsBefore(rows)) {
      assertThat(source.failure()).contains(STOPS);

      source.restart(STOPS);
    }
    assertThat(source.column("v", rows)).isEqualTo(values("new", rows));
  }

  @Test
  void tableThatWasSeenToBeMissingIsCheckedWhenItReturns() {
    String create = "CREATE TABLE u (id int NOT NULL PRIMARY KEY, v varchar(9))";
    db.execute(create);
    db.execute("INSERT INTO u VALUES (1, 'old1'), (2, 'old2'), (3, 'old3')");
    CapturedLog log = db.closeLater(new CapturedLog());
    SourceRun source = db.source(BY_ID, "table.whitelist=u;table.poll.interval.ms=700", STOPS);
    source.take(3);
    db.execute("DROP TABLE u");
    log.await("is no longer there");
    db.execute(create);
    db.execute("INSERT INTO u VALUES (1, 'new1'), (2, 'new2'), (3, 'new3'), (4, 'new4')");

    assertThat(source.column("v", 4)).isEqualTo(values("new", 4));
  }

  @Test
  void tableOfTimesThatIsTakenBackStopsTheTaskUntilItIsToldToGoOn() {
    insert("old", 3);
    db.execute("UPDATE t SET v = 'later', ts = '2024-03-02 00:00:00' WHERE id = 2");
    SourceRun source = db.source(BY_TIME);
    source.take(3);
    source.close();
    db.execute("UPDATE t SET v = 'old2', ts = '2024-03-01 10:00:00' WHERE id = 2");
    db.execute("INSERT INTO t (v, ts) VALUES ('next', '2024-03-03 00:00:00')");

    assertThat(source.restart().failure()).contains("older version", "on.table.replaced=continue");
    assertThat(source.restart("on.table.replaced=continue").column("v", 1)).containsExactly("next");
  }

  @ParameterizedTest
  @ValueSource(strings = {BY_ID, BY_TIME + ";open.transactions=ignore"})
  void rebuildsAndDeletesAndNewColumnsStopNothingAndRepeatNothing(String options) {
    insert("old", 20);
    SourceRun source = db.source(options);
    source.take(20);
    source.close();
    db.execute("DELETE FROM t WHERE id IN (1, 19, 20)");
    db.execute("UPDATE t SET v = 'changed' WHERE id = 17");
    db.execute("ALTER TABLE t ADD COLUMN n int DEFAULT 7");
    db.execute(
        switch (engine) {
          case POSTGRES, PGBOUNCER -> "ALTER TABLE t ALTER id TYPE bigint";
          case MARIADB, MYSQL -> "ALTER TABLE t MODIFY id bigint AUTO_INCREMENT";
          case SQLITE -> "VACUUM";
          case H2 -> "ALTER TABLE t ALTER id SET DATA TYPE bigint";
        });
    source.restart().awaitQueries();
    db.execute("INSERT INTO t (v, ts) VALUES ('next', '2024-03-03 00:00:00')");

    assertThat(source.column("v", 1)).containsExactly("next");
  }

  @Test
  void truncationThatKeepsTheNumbersRisingStopsNothing() {
    insert("old", 3);
    SourceRun source = db.source(BY_ID);
    source.take(3);
    source.close();
    db.execute(engine == Engine.SQLITE ? "DELETE FROM t" : "TRUNCATE TABLE t");
    db.execute("INSERT INTO t VALUES (4, 'next', '2024-03-03 00:00:00')");

    assertThat(source.restart().column("v", 1)).containsExactly("next");
  }

  @Test
  void reloadThatHasNotReachedTheOffsetYetHasItsOtherRowsRead() {
    insert("old", 3);
    SourceRun source = db.source(BY_ID);
    source.take(3);
    source.close();
    empty("truncate");
    db.execute("INSERT INTO t VALUES (1, 'old1', '2024-03-01 10:00:00')");
    source.restart().awaitQueries();
    db.execute("INSERT INTO t VALUES (2, 'new2', '2024-03-01 10:00:00')");

    assertThat(source.column("v", 1)).containsExactly("new2");
  }

  @Test
  void rowsThatAreReloadedAfterTheirTombstonesAreSentAgain() {
    insert("old", 3);
    SourceRun source = db.source(BY_ID, "table.whitelist=t;reconcile.interval.ms=20");
    source.take(3);
    empty("truncate");
    assertThat(source.take(3)).allMatch(record -> record.value() == null);
    source.close();
    insert("old", 3);

    assertThat(source.restart().column("v", 3)).isEqualTo(values("old", 3));
  }

  @Test
  void offsetWithNoFingerprintAboveEveryNumberStopsTheTask() {
    insert("new", 2);
    Map<String, String> partition = Map.of("table", engine == Engine.H2 ? "T" : "t");

    assertThat(db.source(Map.of(partition, Map.of("incrementing", 3L)), BY_ID).failure())
        .contains("has 2 as its highest number", STOPS);
  }

  private void empty(String how) {
    if (how.equals("drop")) {
      db.execute("DROP TABLE t");
      createTable();
    } else {
      db.execute(
          engine == Engine.SQLITE
              ? "DELETE FROM t"
              : "TRUNCATE TABLE t" + (engine.isMySql() ? "" : " RESTART IDENTITY"));
    }
  }

  private void insert(String prefix, int rows) {
    db.execute(
        values(prefix, rows).stream()
            .map(value -> "('" + value + "', '2024-03-01 10:00:00')")
            .collect(joining(", ", "INSERT INTO t (v, ts) VALUES ", "")));
  }

  private static List<String> values(String prefix, int rows) {
    return IntStream.rangeClosed(1, rows).mapToObj(n -> prefix + n).toList();
  }
}
