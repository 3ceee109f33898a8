package io.tenon.connect.clickhouse;

import static io.tenon.connect.clickhouse.TestServer.AT_LEAST_ONCE;
import static io.tenon.connect.clickhouse.TestServer.WINDOW;
import static io.tenon.connect.clickhouse.TestServer.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tenon.connect.clickhouse.Gateway.Kind;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.process.Await;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A task dies during an insert, on a server that keeps no query log. HOLD leaves the insert unsent,
 * and LOSE_REPLY leaves it stored. Its successor finds out which, or fails and says what to check.
 */
class InsertInDoubtTest {
  private static final String SUMMING =
      "CREATE TABLE t (id Int32, n Int32 DEFAULT 1) ENGINE = SummingMergeTree ORDER BY id";

  @RegisterExtension final TestServer db = new TestServer();

  @ParameterizedTest
  @CsvSource({
    "HOLD, MergeTree ORDER BY id",
    "LOSE_REPLY, MergeTree PARTITION BY id % 2 ORDER BY tuple()",
    "HOLD, Log",
    "LOSE_REPLY, Memory"
  })
  void rowsAreSearchedForAfterOthersHaveWritten(Kind fault, String engine) {
    db.execute("CREATE TABLE t (id Int32) ENGINE = " + engine, "INSERT INTO t VALUES (0)");
    Gateway.Fault late = db.crash(fault, sink -> ids(sink, 1, 2, 3));
    db.execute("INSERT INTO t VALUES (9)");
    if (engine.startsWith("MergeTree")) {
      db.execute("OPTIMIZE TABLE t FINAL");
    }

    ids(db.task(), 1, 2, 3, 4).flush();
    late.release();

    assertThat(db.all()).containsExactly("0", "1", "2", "3", "4", "9");
  }

  @ParameterizedTest
  @EnumSource(names = {"HOLD", "LOSE_REPLY"})
  void olderRowsThatAreEqualAreNotTakenForThoseOfTheInsert(Kind fault) {
    db.appendTable("id Int32");
    db.execute("INSERT INTO t VALUES (7), (7)");
    db.crash(fault, sink -> ids(sink, 7, 7));
    db.execute("OPTIMIZE TABLE t FINAL");

    ids(db.task(), 7, 7).flush();

    assertThat(db.all()).hasSize(4);
  }

  @Test
  void rowWithAnOlderEqualIsStoredWithTheRestOfItsPart() {
    db.execute(
        "CREATE TABLE t (id Int32) ENGINE = MergeTree PARTITION BY id % 2 ORDER BY id",
        "INSERT INTO t VALUES (1)");
    db.crash(Kind.HOLD, sink -> ids(sink, 1, 2, 3));
    db.execute("INSERT INTO t VALUES (9)", "OPTIMIZE TABLE t FINAL");

    ids(db.task(), 1, 2, 3).flush();

    assertThat(db.all()).containsExactly("1", "1", "2", "3", "9");
  }

  @Test
  void rowsThatOftenRepeatProveNothingOnceOthersHaveWritten() {
    db.appendTable("id Int32");
    db.execute("INSERT INTO t VALUES (7), (8), (8)");
    db.crash(Kind.HOLD, sink -> ids(sink, 7));
    db.execute("INSERT INTO t VALUES (8), (8)", "OPTIMIZE TABLE t FINAL");

    assertThatThrownBy(ids(db.task(), 7)::flush)
        .hasMessageContaining("equal rows of other records");
  }

  @ParameterizedTest
  @CsvSource({"HOLD, 100", "LOSE_REPLY, 0"})
  void partitionsThatSharedAnInsertAreResolvedByDifferentTasks(Kind fault, int window) {
    db.appendTable("id Int32, note String DEFAULT 'none'");
    db.execute("ALTER TABLE t MODIFY SETTING non_replicated_deduplication_window = " + window);
    String noted = "{'id':3,'note':'n'}";
    Gateway.Fault late = db.crash(fault, sink -> ids(sink, 1, 2).partition(1).add(null, noted));
    assertThat(db.rows("SELECT uniqExact(token), count() FROM tenon_intents"))
        .containsExactly("1|2");
    db.execute("INSERT INTO t (id) VALUES (9)");

    ids(db.task(), 1, 2).flush();
    late.release();
    db.task().partition(1).add(null, noted).flush();

    assertThat(db.all()).containsExactly("1|none", "2|none", "3|n", "9|none");
  }

  @Test
  void insertThatIsStillRunningIsWaitedFor() {
    db.appendTable("id Int32, slow UInt8 MATERIALIZED sleepEachRow(0.7) + id");
    SinkRun dying = ids(db.task("linger.ms=0"), 1, 2).put();
    Await.until(
        "the insert to run",
        () ->
            !db.rows(
                    "SELECT 1 FROM system.processes WHERE query_kind = 'Insert' AND elapsed > 0.1"
                        + " AND query LIKE '%input(%'")
                .isEmpty());
    dying.close();

    SinkRun next = ids(db.task(), 1, 2).flush();

    assertThat(next.metric("retries")).isPositive();
    assertThat(db.all()).containsExactly("1", "2");
  }

  @Test
  void engineThatSumsIsSentTheRowsIfItHasNoNewPart() {
    db.execute(SUMMING, "INSERT INTO t VALUES (1, 10)");
    Gateway.Fault late =
        db.crash(Kind.HOLD, sink -> ids(sink, 1).partition(1).add(null, "{'id':1}"));

    ids(ids(db.task(), 1).flush().partition(1), 1).flush();
    late.release();

    assertThat(sum()).isEqualTo("12");
  }

  @ParameterizedTest
  @EnumSource(names = {"HOLD", "LOSE_REPLY"})
  void engineThatSumsIsResolvedByItsToken(Kind fault) {
    db.execute(SUMMING + WINDOW);
    db.crash(fault, sink -> ids(sink, 1, 1));
    db.execute("INSERT INTO t VALUES (1, 10)");

    ids(db.task(), 1, 1).flush();

    assertThat(sum()).isEqualTo("12");
  }

  @ParameterizedTest
  @CsvSource({"HOLD, If none is there: ", "LOSE_REPLY, If all are there: "})
  void doubtThatCannotBeResolvedStopsTheTaskUntilAPersonHasChecked(Kind fault, String choice) {
    db.execute(SUMMING);
    db.crash(fault, sink -> ids(sink, 1, 1));
    db.execute("INSERT INTO t VALUES (1, 10)");
    SinkRun stopped = ids(db.task(), 1, 1);
    String message = catchThrowable(stopped::flush).getMessage();
    assertThat(message)
        .contains("cannot tell whether the insert of t-0@0 to 1", "query_log", "ALTER TABLE");
    assertThat(stopped.committable()).isZero();
    assertThat(stopped.deadLetters()).isEmpty();
    stopped.close();

    // The table did not record the token, so a window that is added now must not be trusted.
    db.execute("ALTER TABLE t MODIFY SETTING non_replicated_deduplication_window = 100");
    assertThatThrownBy(ids(db.task(), 1, 1)::flush).hasMessageContaining("cannot tell");
    db.execute(
        message
            .lines()
            .filter(line -> line.startsWith(choice))
            .findFirst()
            .orElseThrow()
            .substring(choice.length()));
    ids(db.task(), 1, 1, 1).flush();

    assertThat(sum()).isEqualTo("13");
  }

  @Test
  void tokenIsNotTrustedAfterTheWindowHasMovedOn() {
    db.execute(SUMMING + " SETTINGS non_replicated_deduplication_window = 2");
    db.crash(Kind.LOSE_REPLY, sink -> ids(sink, 1));
    db.execute("INSERT INTO t VALUES (2, 10)", "INSERT INTO t VALUES (3, 10)");

    assertThatThrownBy(ids(db.task(), 1)::flush).hasMessageContaining("cannot tell");
    assertThat(sum()).isEqualTo("21");
  }

  @Test
  void engineThatReplacesIsSentTheRowsAgain() {
    db.execute("CREATE TABLE t (id Int32) ENGINE = ReplacingMergeTree ORDER BY id");
    db.crash(Kind.HOLD, sink -> ids(sink, 1, 2));
    db.execute("INSERT INTO t VALUES (9)");

    ids(db.task(), 1, 2).flush();

    assertThat(db.live()).containsExactly("1", "2", "9");
  }

  @ParameterizedTest
  @CsvSource({"HOLD, false", "HOLD, true", "LOSE_REPLY, false"})
  void viewWithNoWindowGetsEachRowOnce(Kind fault, boolean othersWrite) {
    tableWithView("id");
    db.crash(fault, sink -> ids(sink, 1, 2));
    if (othersWrite) {
      db.execute("INSERT INTO t VALUES (0)");
    }

    ids(db.task(), 1, 2).flush();

    assertThat(db.rows("SELECT id FROM t WHERE id > 0 ORDER BY id")).containsExactly("1", "2");
    assertThat(db.rows("SELECT sum(n) FROM total")).containsExactly("3");
  }

  @Test
  void viewThatHasMissedItsRowsStopsTheTask() {
    tableWithView("id + throwIf(id = 2)");
    assertThatThrownBy(ids(db.task(), 1, 2)::flush).hasMessageContaining("cannot write to");
    db.execute("ALTER TABLE v MODIFY QUERY SELECT 0 AS k, id AS n FROM t");

    assertThatThrownBy(ids(db.task(), 1, 2)::flush)
        .hasMessageContainingAll("behind its views", ".total");
    assertThat(db.all()).containsExactly("1", "2");
  }

  @Test
  void viewWithTooManyPartsIsWaitedFor() {
    tableWithView("id");
    db.execute(
        "SYSTEM STOP MERGES total",
        "ALTER TABLE total MODIFY SETTING parts_to_throw_insert = 1",
        "INSERT INTO t VALUES (1)");
    SinkRun sink = ids(db.task("linger.ms=0"), 2);
    Await.until("two retries", () -> sink.put().metric("retries") >= 2);
    db.execute("ALTER TABLE total MODIFY SETTING parts_to_throw_insert = 100");

    sink.flush();

    assertThat(db.all()).containsExactly("1", "2");
    assertThat(db.rows("SELECT sum(n) FROM total")).containsExactly("3");
  }

  /**
   * The successor's different record stands for a transform that gives another result when it runs
   * again.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "2 | SELECT 1 | linger.ms=0 | other rows than were sent",
        "1 | ALTER TABLE t UPDATE id = 5 WHERE id = 1 SETTINGS mutations_sync = 1 | linger.ms=0 |"
            + " changed or deleted",
        "1 | SELECT 1 | clickhouseSettings=additional_table_filters={'DB.t':'id>1'} | hides",
        "1 | INSERT INTO t SELECT number + 2 FROM numbers(5000) |"
            + " clickhouseSettings=max_rows_to_read=1000,read_overflow_mode=break | TOO_MANY_ROWS"
      })
  void storedRowThatTheSearchWouldMissIsNotSentAgain(
      int id, String meanwhile, String option, String reason) {
    db.appendTable("id Int32");
    db.crash(Kind.LOSE_REPLY, sink -> ids(sink, 1));
    db.execute(meanwhile);
    List<String> stored = db.all();

    assertThatThrownBy(ids(db.task(option.replace("DB", db.database())), id)::flush)
        .hasMessageContainingAll("cannot tell", reason);
    assertThat(db.all()).isEqualTo(stored);
  }

  @ParameterizedTest
  @EnumSource(names = {"HOLD", "LOSE_REPLY"})
  void rowsAndValuesThatHaveExpiredAreNotMissed(Kind fault) {
    db.execute(
        "CREATE TABLE t (id Int32, day Date, note String TTL day - 40000) ENGINE = MergeTree ORDER"
            + " BY id TTL day + 1");
    UnaryOperator<SinkRun> records =
        sink ->
            sink.add(null, "{'id':1,'day':'2001-01-01','note':'a'}")
                .add(null, "{'id':2,'day':'2090-01-01','note':'b'}");
    db.crash(fault, records);
    db.execute("INSERT INTO t VALUES (9, '2090-01-01', '')", "OPTIMIZE TABLE t FINAL");

    records.apply(db.task()).flush();

    assertThat(db.rows("SELECT id FROM t WHERE day > today() ORDER BY id"))
        .containsExactly("2", "9");
  }

  @Test
  void userWhoMayNotCreateTablesIsGivenTheStatementsAndThenNeedsNoMore() {
    db.appendTable("id Int32");
    String problem = String.join("", db.problems("username=writer"));
    assertThat(problem)
        .startsWith("username")
        .contains("delivery.guarantee=at_least_once", "; GRANT SELECT, INSERT ON", "TO `writer`");
    assertThatThrownBy(ids(db.task("username=writer"), 1)::flush)
        .hasMessageContaining("administrator");

    db.execute(problem.substring(problem.indexOf("CREATE TABLE"), problem.indexOf("; GRANT")));

    assertThat(db.problems("username=writer")).isEmpty();
    db.crash(Kind.LOSE_REPLY, sink -> ids(sink, 1, 2), "username=writer");
    db.crash(
        Kind.HOLD,
        sink -> ids(sink, 1, 2).seek(2).partition(1).add(null, "{'id':3}"),
        "username=writer");
    ids(ids(db.task("username=writer"), 1, 2).partition(1), 3).flush();
    assertThat(db.all()).containsExactly("1", "2", "3");
  }

  @Test
  void bufferIsRefusedUnlessAtLeastOnceIsAskedFor() {
    db.execute(
        "CREATE TABLE behind (id Int32) ENGINE = MergeTree ORDER BY id",
        "CREATE TABLE t AS behind ENGINE = Buffer(currentDatabase(), behind, 1, 9, 9, 9, 9, 9999,"
            + " 9999)");

    assertThat(db.problems()).singleElement().asString().contains("Buffer", "at_least_once");
    assertThat(db.problems(AT_LEAST_ONCE)).isEmpty();
  }

  @Test
  void healthyBatchTakesThreeRequestsBesideOneInsertForEachTable() {
    db.appendTable("id Int32");
    db.execute("CREATE TABLE u AS t");
    Gateway gateway = db.gateway();
    SinkRun sink = db.task(gateway.option(), "linger.ms=60000");
    int before = 0;
    for (int batch = 1; batch <= 2; batch++) {
      before = gateway.requests("").size();
      IntStream.range(0, 30)
          .forEach(id -> ids(sink.partition(id), id).route("u", null, "{'id':1}"));
      sink.flush();
    }

    assertThat(gateway.requests("").size() - before).isEqualTo(3 + 2);
    assertThat(db.all()).hasSize(60);
  }

  private void tableWithView(String value) {
    db.appendTable("id Int32");
    db.execute(
        "CREATE TABLE total (k Int32, n Int64) ENGINE = SummingMergeTree ORDER BY k",
        "CREATE MATERIALIZED VIEW v TO total AS SELECT 0 AS k, " + value + " AS n FROM t");
  }

  private String sum() {
    return db.rows("SELECT sum(n) FROM t").get(0);
  }
}
