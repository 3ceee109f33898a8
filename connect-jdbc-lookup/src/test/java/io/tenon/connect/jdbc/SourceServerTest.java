package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeout;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import io.tenon.connect.localstack.fixture.CapturedLog;
import io.tenon.connect.localstack.fixture.Data;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.FaultProxy;
import io.tenon.connect.localstack.process.Unchecked;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Transactions that commit late, and faults of a server. */
@ParameterizedClass
@MethodSource("io.tenon.connect.jdbc.Engine#servers")
class SourceServerTest {
  @RegisterExtension final TestDatabase db;
  private final Engine engine;

  SourceServerTest(Engine engine) {
    this.engine = engine;
    db = new TestDatabase(engine);
  }

  @BeforeEach
  void createTable() {
    db.execute(
        "CREATE TABLE t (id "
            + engine.serial()
            + " PRIMARY KEY, v text, ts "
            + engine.stamp()
            + ")");
  }

  @ParameterizedTest
  @ValueSource(strings = {"timestamp+incrementing", "incrementing", "timestamp"})
  void rowThatCommitsLateIsNotMissed(String mode) throws SQLException {
    SourceRun source = db.source("mode=" + mode, "timestamp.column.name=ts");
    Connection late = db.begin("INSERT INTO t (v) VALUES ('late')");
    db.execute("INSERT INTO t (v) VALUES ('early')");

    Await.until("the hold to show", () -> source.metric("cursor-held-ms") > 400);
    assertThat(source.metric("rows-read")).isZero();
    late.commit();

    assertThat(source.column("v", 2)).containsExactly("late", "early");
    Await.until("the hold to end", () -> source.metric("cursor-held-ms") == 0);
  }

  @Test
  void statementThatHasNotYetWrittenHoldsTheCursor() {
    SourceRun source = db.source("mode=timestamp;timestamp.column.name=ts");
    String sleep = engine.isPostgres() ? "pg_sleep(1.2)" : "(SELECT sleep(1.2)) s";
    CompletableFuture<Void> slow =
        CompletableFuture.runAsync(
            () -> Unchecked.run(db.begin("INSERT INTO t (v) SELECT 'late' FROM " + sleep)::commit),
            work -> new Thread(work).start());
    Await.until("the hold to show", () -> source.metric("cursor-held-ms") > 0);
    db.execute("INSERT INTO t (v) VALUES ('early')");
    slow.join();

    assertThat(source.column("v", 2)).containsExactly("late", "early");
  }

  @Test
  void manyTasksThatPollOftenDoNotStarveOneAnotherAndStopCleanly() {
    List<SourceRun> sources =
        IntStream.range(0, 8)
            .mapToObj(i -> db.source("mode=incrementing;retry.timeout.ms=0", "name=s" + i))
            .toList();
    db.execute("INSERT INTO t (v) VALUES ('a')");

    assertTimeout(
        Duration.ofSeconds(15),
        () -> assertThat(sources).allMatch(source -> source.column("v", 1).equals(List.of("a"))));
    db.closePlugins();
    Lookups.assertNoThreadIsLeft();
  }

  @Test
  void silentConnectionIsReplaced() {
    FaultProxy proxy = db.closeLater(new FaultProxy(engine.port()));
    SourceRun source =
        db.source(
            "mode=incrementing;query.timeout.ms=1000",
            "connection.url=" + db.client().url(proxy.port()));
    db.execute("INSERT INTO t (v) VALUES ('before')");
    assertThat(source.column("id", 1)).containsExactly(1);

    proxy.silence();
    db.execute("INSERT INTO t (v) VALUES ('after')");
    assertThat(source.column("id", 1)).containsExactly(2);
  }

  @Test
  void workerThatTakesNothingKeepsNoTransactionOpenAndBlocksNoAlter() {
    db.execute("INSERT INTO t (v) VALUES " + String.join(", ", Collections.nCopies(200, "('x')")));
    SourceRun source = db.source("mode=incrementing;batch.max.rows=2");
    Await.until("the hand-over to fill", () -> source.metric("records-written") > 4);

    assertTimeoutPreemptively(
        Duration.ofSeconds(10), () -> db.execute("ALTER TABLE t ADD COLUMN n int DEFAULT 7"));

    List<SourceRecord> all = source.take(200);
    assertThat(all)
        .extracting(record -> ((Struct) record.value()).get("id"))
        .isEqualTo(IntStream.rangeClosed(1, 200).boxed().toList());
    assertThat(Data.json(all.get(199))).endsWith("'n':7}");
  }

  @Test
  void missingGrantIsRefusedAndMissingIndexIsWarnedOf() {
    boolean postgres = engine.isPostgres();
    String user = postgres ? "blind" : "blind@'127.0.0.1'";
    db.execute(
        "CREATE USER "
            + user
            + (postgres ? " PASSWORD 'pw'" : " IDENTIFIED BY 'pw'")
            + "; GRANT SELECT ON t TO "
            + user);
    CapturedLog log = db.closeLater(new CapturedLog());
    String[] options = {
      "mode=timestamp;timestamp.column.name=ts",
      "connection.user=blind;connection.password=pw",
      "connection.url=" + db.client().url()
    };

    String grant =
        postgres
            ? "GRANT pg_read_all_stats TO blind"
            : "GRANT PROCESS ON *.* TO 'blind'@'127.0.0.1'";

    assertThat(db.sourceProblems(options).get("open.transactions")).contains(grant);
    SourceRun source = db.source(options);
    assertThat(source.failure()).contains(grant);
    assertThat(log.text()).containsPattern("no index starts with the cursor of \\w+.t, .* on .ts.");

    source.close();
    db.execute(
        "CREATE INDEX by_time ON t (ts); GRANT "
            + (postgres ? "pg_read_all_stats" : "PROCESS ON *.*")
            + " TO "
            + user);
    CapturedLog cured = db.closeLater(new CapturedLog());
    source.restart().assertIdle();
    assertThat(cured.text()).doesNotContain("Note that");
  }
}
