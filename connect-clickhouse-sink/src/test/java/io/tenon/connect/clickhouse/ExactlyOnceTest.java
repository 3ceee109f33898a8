package io.tenon.connect.clickhouse;

import static io.tenon.connect.clickhouse.TestServer.EXACTLY_ONCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.clickhouse.Gateway.Kind;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.process.Await;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Appends lose and duplicate no record, whatever happens to a task or a request. */
class ExactlyOnceTest {
  @RegisterExtension final TestServer db = new TestServer();

  @BeforeEach
  void createTable() {
    db.appendTable("id Int32, CONSTRAINT lucky CHECK id != 13");
  }

  @ParameterizedTest
  @ValueSource(strings = {Gateway.ROWS, Gateway.CLAIM, Gateway.FINISH})
  void zombieTaskThatWakesAddsNothing(String stalledAt) {
    Gateway gateway = db.gateway();
    Gateway.Fault stall = gateway.on(stalledAt, Kind.HOLD);
    SinkRun stalled = add(db.task(gateway.option(), "linger.ms=0"), 1, 1).put();
    stall.await();
    SinkRun successor = db.task();
    IntStream.rangeClosed(1, 4).forEach(id -> add(successor, id, id).flush());

    stall.release();
    add(stalled, 2, 3).flush();

    assertIds(4);
    assertThat(stalled.deadLetters()).isEmpty();
  }

  @Test
  void zombieTaskMayGetAheadOfTheOwner() {
    SinkRun owner = add(db.task(), 1, 2).flush();
    add(db.task(), 1, 4).flush();

    add(owner, 3, 6).flush();

    assertIds(6);
    assertThat(owner.metric("records-skipped")).isEqualTo(2);
  }

  @Test
  void replayOneRecordAtATimeRepeatsNothing() {
    SinkRun first = add(db.task(), 1, 2).flush();
    add(first, 3, 4).flush().close();

    SinkRun second = db.task();
    IntStream.rangeClosed(1, 5).forEach(id -> add(second, id, id).flush());

    assertIds(5);
  }

  @ParameterizedTest
  @CsvSource({
    Gateway.ROWS + ",LOSE_REPLY",
    Gateway.ROWS + ",HOLD",
    Gateway.CLAIM + ",LOSE_REPLY",
    Gateway.FINISH + ",HOLD"
  })
  void batchInDoubtIsCollectedOverManyPollsInASmallBuffer(String request, Kind fault) {
    crashWhileWriting(request, fault, 6);

    SinkRun next = db.task("batch.size=1", "buffer.max.bytes=1");
    for (int id = 1; id <= 5; id++) {
      // The records of an insert in doubt wait until the task has read its whole range.
      boolean waits =
          request.equals(Gateway.FINISH)
              || (request.equals(Gateway.ROWS) && fault == Kind.LOSE_REPLY);
      assertThat(add(next, id, id).put().committable()).isEqualTo(waits ? 0 : id);
    }
    add(next, 6, 8).flush();

    assertIds(8);
  }

  @Test
  void otherPartitionsGoOnWhileOneIsCollected() {
    crashWhileWriting(Gateway.ROWS, Kind.LOSE_REPLY, 3);
    SinkRun next = add(db.task(), 1, 2).partition(1).add(null, "{'id':4}").put();

    assertThat(next.committable()).isEqualTo(1);
    add(next.partition(0), 3, 3).flush();

    assertIds(4);
  }

  @Test
  void batchInDoubtEndsAtALaterRecordIfCompactionTookItsLast() {
    crashWhileWriting(Gateway.ROWS, Kind.HOLD, 3);

    add(db.task(), 1, 2).seek(3).add(null, "{'id':3}").flush();

    assertIds(3);
  }

  @ParameterizedTest
  @EnumSource(names = {"CUT_REPLY", "CUT_BODY", "TIME_OUT"})
  void failedRequestIsSentAgain(Kind fault) {
    Gateway gateway = db.gateway();
    gateway.on(Gateway.ROWS, fault);

    SinkRun sink = add(db.task(gateway.option()), 1, 12).flush();

    assertIds(12);
    assertThat(sink.metric("retries")).isEqualTo(1);
  }

  @Test
  void revocationInTheMiddleOfAnInsertRepeatsNothing() {
    Gateway gateway = db.gateway();
    Gateway.Fault lost = gateway.on(Gateway.ROWS, Kind.LOSE_REPLY);
    SinkRun sink =
        add(db.task(gateway.option(), "linger.ms=0"), 1, 2)
            .partition(1)
            .add(null, "{'id':4}")
            .put();
    lost.await();

    sink.revoke();
    sink.seek(0)
        .partition(0)
        .add(null, "{'id':3}")
        .flush()
        .partition(1)
        .add(null, "{'id':4}")
        .flush();

    assertIds(4);
  }

  @Test
  void identicalRecordsAreAllKept() {
    db.task().add(null, "{'id':1}").flush().add(null, "{'id':1}").flush();
    db.sink().add(null, "{'id':1}").flush().add(null, "{'id':1}").flush();

    assertThat(db.all()).hasSize(4);
  }

  @Test
  void refusedRecordGoesAloneAndIsNotReportedAgain() {
    SinkRun first = add(db.task(), 1, 15).add(null, "{'id':'x'}").add(null, "{'id':16}").flush();
    SinkRun replay = add(db.task(), 1, 15).add(null, "{'id':'x'}").add(null, "{'id':16}").flush();

    assertThat(db.all()).hasSize(15).doesNotHaveDuplicates().doesNotContain("13");
    assertThat(first.deadLetters()).hasSize(2);
    assertThat(replay.deadLetters()).isEmpty();
  }

  @Test
  void noIntentPassesABadRecordBeforeItsReportHasArrived() {
    SinkRun sink = db.task("name=held");
    CompletableFuture<Void> delivery = sink.holdDeadLetters();
    sink.add(null, "{'id':1}").add(null, "{'id':'x'}").add(null, "{'id':2}");
    Await.until("the report", () -> sink.put().committable() == 1 && !sink.deadLetters().isEmpty());
    // The writer waits with no timeout only for a delivery, or when it has written everything.
    Await.until("the writer to block", () -> writerState() == Thread.State.WAITING);
    assertThat(db.rows("SELECT max(last_offset) FROM tenon_intents")).containsExactly("0");

    delivery.complete(null);
    sink.flush();

    assertIds(2);
  }

  @Test
  void recordsThatAStageMadeOfOneShareAnIntent() {
    SinkRun sink =
        db.task("batch.size=2", "stages=three", "stages.three.type=" + Triple.class.getName());

    sink.add(null, "{'id':1}").add(null, "{'id':12}").add(null, "{'id':4}").flush();

    assertIds(6);
    assertThat(sink.deadLetters()).singleElement().asString().contains("t-0@1", "lucky");
  }

  @Test
  void partitionsTablesAndConnectorsAreApart() {
    db.execute("CREATE TABLE u AS t");
    for (int run = 0; run < 2; run++) {
      db.task()
          .add(null, "{'id':1}")
          .route("u", null, "{'id':9}")
          .add(null, "{'id':2}")
          .partition(1)
          .add(null, "{'id':3}")
          .flush();
      db.task("name=it's another").add(null, "{'id':4}").flush();
    }

    assertIds(4);
    assertThat(db.rows("SELECT id FROM u")).containsExactly("9");
  }

  @Test
  void recreatedTopicIsNoticedAndAResetRecoversIt() {
    add(db.task().at(System.currentTimeMillis()), 1, 2).flush();
    long later = System.currentTimeMillis() + 1000;
    assertThatThrownBy(db.task().at(later).add(null, "{'id':3}")::flush)
        .hasMessageContaining("created anew")
        .hasMessageContaining("reset its offsets");

    new ClickHouseTableSinkConnector()
        .alterOffsets(
            db.options(EXACTLY_ONCE, "name=c"),
            Collections.singletonMap(new TopicPartition("t", 0), null));
    db.task().at(later).add(null, "{'id':3}").flush();

    assertIds(3);
  }

  @Test
  void viewThatFailsStopsTheTaskAndIsFilledOnceWhenFixed() {
    db.execute(
        "ALTER TABLE t MODIFY SETTING non_replicated_deduplication_window = 100",
        "CREATE TABLE copy AS t",
        "CREATE MATERIALIZED VIEW v TO copy AS SELECT id + throwIf(id = 2) AS id FROM t");
    SinkRun failing = add(db.task(), 1, 3);
    assertThatThrownBy(failing::flush).hasMessageContaining("cannot write to");
    assertThat(failing.deadLetters()).isEmpty();

    db.execute("ALTER TABLE v MODIFY QUERY SELECT id FROM t");
    add(db.task(), 1, 3).flush();

    assertIds(3);
    assertThat(db.rows("SELECT id FROM copy")).hasSize(3);
  }

  @Test
  void stateTableOfFormatOneOpens() throws IOException {
    db.execute("ALTER TABLE t MODIFY SETTING non_replicated_deduplication_window = 100");
    try (InputStream fixture = getClass().getResourceAsStream("state-table-format-1.sql")) {
      db.execute(
          new String(fixture.readAllBytes(), UTF_8)
              .replace("${database}", db.database())
              .split(";\n"));
    }
    List<String> definition = db.rows("SHOW CREATE TABLE tenon_intents");

    add(db.task(), 1, 5).flush();
    assertIds(5);

    db.execute("DROP TABLE tenon_intents SYNC");
    add(db.task(), 6, 6).flush();
    assertThat(db.rows("SHOW CREATE TABLE tenon_intents")).isEqualTo(definition);
    db.execute("ALTER TABLE tenon_intents MODIFY COMMENT 'tenon-connect intents, format 2'");
    assertThat(db.problems(EXACTLY_ONCE))
        .singleElement()
        .asString()
        .startsWith("state.table")
        .contains("upgrade");
  }

  private void crashWhileWriting(String request, Kind kind, int records) {
    Gateway gateway = db.gateway();
    Gateway.Fault fault = gateway.on(request, kind);
    SinkRun sink = add(db.task(gateway.option(), "linger.ms=0"), 1, records).put();
    fault.await();
    sink.close();
  }

  private static SinkRun add(SinkRun sink, int firstId, int lastId) {
    IntStream.rangeClosed(firstId, lastId).forEach(id -> sink.add(null, "{'id':" + id + "}"));
    return sink;
  }

  private static Thread.State writerState() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals("tenon-writer-held-0"))
        .findAny()
        .orElseThrow()
        .getState();
  }

  private void assertIds(int last) {
    assertThat(db.all())
        .isEqualTo(IntStream.rangeClosed(1, last).mapToObj(Integer::toString).toList());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE TABLE u (id Int32, INDEX i intDiv(1, id - 3) TYPE minmax) ENGINE = MergeTree"
            + " PARTITION BY id ORDER BY id SETTINGS non_replicated_deduplication_window = 9",
        "CREATE TABLE u AS t; CREATE MATERIALIZED VIEW v TO t AS SELECT id + 10 AS id FROM u"
      })
  void insertThatMayBePartlyStoredIsNeverSplit(String definitions) {
    db.execute(definitions.split(";"));
    SinkRun sink = add(db.task("table.name.format=u"), 1, 4);

    assertThatThrownBy(sink::flush).hasMessageContaining("cannot write to");
    assertThat(db.rows("SELECT id FROM u")).doesNotHaveDuplicates();
    assertThat(sink.deadLetters()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "100"})
  void insertThatWasStoredIsNotSplitByALaterConstraint(String window) {
    db.execute("ALTER TABLE t MODIFY SETTING non_replicated_deduplication_window = " + window);
    crashWhileWriting(Gateway.ROWS, Kind.LOSE_REPLY, 4);
    db.execute("ALTER TABLE t ADD CONSTRAINT late CHECK id != 3");

    assertThat(add(db.task(), 1, 4).flush().deadLetters()).isEmpty();
    assertIds(4);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ADD COLUMN a String FIRST", "ADD CONSTRAINT late CHECK id > 0"})
  void insertThatWasRefusedIsSplitAfterAChangeToTheTable(String change) {
    db.execute("ALTER TABLE t ADD COLUMN spare Nullable(Int8), ADD CONSTRAINT old CHECK id != 4");
    crashWhileWriting(Gateway.ROWS, Kind.LOSE_REPLY, 4);
    db.execute("ALTER TABLE t " + change, "INSERT INTO t (id) VALUES (9)");

    assertThat(add(db.task(), 1, 4).flush().deadLetters()).hasSize(1);
    assertThat(db.rows("SELECT id FROM t")).containsExactlyInAnyOrder("1", "2", "3", "9");
  }

  @Test
  void insertMaySpanMorePartitionsThanTheWindowHolds() {
    db.execute(
        "CREATE OR REPLACE TABLE t (id Int32) ENGINE = MergeTree PARTITION BY id ORDER BY id"
            + " SETTINGS non_replicated_deduplication_window = 4");
    Gateway gateway = db.gateway();
    gateway.on(Gateway.ROWS, Kind.CUT_REPLY);

    SinkRun sink = add(db.task(gateway.option()), 1, 9).flush();

    assertIds(9);
    assertThat(sink.deadLetters()).isEmpty();
  }

  @Test
  void recreatedTopicWithOldTimestampsIsNoticedAtTheLastOffset() {
    add(db.task().at(5000), 1, 2).flush();

    assertThatThrownBy(add(db.task().at(1000), 3, 5)::flush)
        .hasMessageContaining("t-0@1")
        .hasMessageContaining("created anew");
  }

  /** A server that is killed as it stores a claim can keep the token and not the row. */
  @Test
  void claimWhoseRowWasLostIsMadeAgain() {
    crashWhileWriting(Gateway.CLAIM, Kind.LOSE_REPLY, 3);
    db.execute(
        "ALTER TABLE tenon_intents MODIFY SETTING remove_empty_parts = 0",
        "ALTER TABLE tenon_intents DELETE WHERE 1 SETTINGS mutations_sync = 1");

    add(db.task(), 1, 3).flush();

    assertIds(3);
  }

  @Test
  void zombieTaskDoesNotGoOnPastAReset() {
    SinkRun stalled = add(db.task(), 1, 2).flush();
    new ClickHouseTableSinkConnector().alterOffsets(db.options(EXACTLY_ONCE, "name=c"), Map.of());

    assertThatThrownBy(add(stalled, 3, 3)::flush).hasMessageContaining("altered under this task");
    assertIds(2);
  }
}
