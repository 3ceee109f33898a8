package io.tenon.connect.jdbc.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.record.OffsetSet;
import io.tenon.connect.core.store.PartitionStore;
import io.tenon.connect.core.store.StoredOffset;
import io.tenon.connect.core.store.StoredPartition;
import io.tenon.connect.core.store.StoredPartition.History;
import io.tenon.connect.jdbc.Engine;
import io.tenon.connect.jdbc.JdbcTableSinkConnector;
import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.process.Await;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Offsets that commit with their rows, and sums that rely on them, on every database. */
@ParameterizedClass
@MethodSource("io.tenon.connect.jdbc.Engine#all")
class ExactlyOnceContractTest {
  private static final String[] SUMS = {"name=c", "merge.functions=total:sum, n:count"};
  private static final TopicPartition FIRST = new TopicPartition("t", 0);

  @RegisterExtension final TestDatabase db;

  ExactlyOnceContractTest(Engine engine) {
    db = new TestDatabase(engine);
  }

  @BeforeEach
  void createTable() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, total bigint, n int)");
  }

  @Test
  void taskResumesAtTheDatabasesLastRecord() {
    add(sink(), 3).flush().close();

    SinkRun next = sink();
    assertThat(next.start()).isEqualTo(2);
    add(next, 5).flush();

    assertThat(table()).containsExactly("1|50|5");
    assertThat(next.metric("records-skipped")).isEqualTo(1);
  }

  @Test
  void staleTaskAddsNothingTwice() {
    SinkRun stale = add(sink(), 2).flush();
    add(sink(), 4).flush();

    add(stale, 1).flush();

    assertThat(table()).containsExactly("1|40|4");
  }

  @Test
  void staleTaskNeitherOverwritesANewerRowNorBringsADeletedOneBack() {
    SinkRun stale = db.upsertSink(SUMS[0]).add(1, "{'n':1}").add(2, "{'n':1}");
    SinkRun successor = db.upsertSink(SUMS[0]).add(1, "{'n':1}").add(2, "{'n':1}");
    successor.add(1, "{'n':2}").add(2, null).flush();

    stale.flush();

    assertThat(table()).containsExactly("1|null|2");
  }

  @Test
  void tasksOfSeveralPartitionsAddToTheSameRows() {
    List<SinkRun> tasks = List.of(sink(), sink().partition(1));

    for (int round = 0; round < 20; round++) {
      for (SinkRun task : tasks) {
        IntStream.range(0, 70).forEach(id -> task.add(id, "{'total':1}").add(id, "{'total':-3}"));
        task.put();
      }
    }
    tasks.forEach(SinkRun::flush);

    assertThat(db.rows("SELECT DISTINCT total, n FROM t")).containsExactly("-80|80");
  }

  @Test
  void alteredOffsetsFenceAnOldTaskAndStartANewOne() {
    SinkRun old = add(sink(), 3).flush();

    alter(1L);
    assertThatThrownBy(add(old, 1)::flush).hasMessageContaining("altered");
    add(sink(), 3).flush();
    assertThat(table()).containsExactly("1|50|5");

    alter(null);
    add(sink(), 3).flush();
    assertThat(table()).containsExactly("1|80|8");
  }

  @Test
  void topicCreatedAnewIsNoticedWhetherLongerOrShorter() {
    add(sink().at(1000), 3).flush();

    assertThatThrownBy(add(sink().at(2000), 9)::flush)
        .hasMessageContaining("t-0@2")
        .hasMessageContaining("created anew");
    assertThatThrownBy(add(sink().rewind(), 1)::flush)
        .hasMessageContaining("t-0@0")
        .hasMessageContaining("created anew");
    // Compaction or retention has taken the last record.
    add(sink().at(2000).seek(3), 1).flush();

    assertThat(table()).containsExactly("1|40|4");
  }

  @Test
  void storedOffsetPassesABadRecordOnlyAfterItsReport() {
    SinkRun sink = sink();
    CompletableFuture<Void> delivery = sink.holdDeadLetters();
    add(add(sink, 1).add(1, "{'total':'x'}"), 1);
    Await.until("the report", () -> !sink.put().deadLetters().isEmpty());

    // A commit waits until the writer has written everything or is blocked on the dead letter. So
    // if the writer could pass the bad record, it would have done that by the time this returns.
    assertThat(sink.committable()).isEqualTo(1);
    assertThat(table()).containsExactly("1|10|1");
    assertThat(storedOffset()).containsExactly("1");

    delivery.complete(null);
    sink.flush();

    assertThat(storedOffset()).containsExactly("3");
    assertThat(table()).containsExactly("1|20|2");
    assertThat(sink.deadLetters()).hasSize(1);
  }

  @Test
  void storedOffsetFollowsKafkasPastRecordsThatNeverReachTheSink() {
    assertThat(add(sink(), 1).flush().seek(7).committable()).isEqualTo(7);
    assertThat(storedOffset()).containsExactly("7");
  }

  @Test
  void overflowUpdateAndDeleteAreBadRecords() {
    SinkRun sink =
        sink()
            .add(1, "{'total':" + (Long.MAX_VALUE - 1) + "}")
            .flush()
            .add(1, "{'total':2}")
            .add(1, null)
            .add(1, "{'op':'u','after':{'total':-1}}")
            .add(1, "{'total':1}")
            .flush();

    assertThat(table()).containsExactly("1|" + Long.MAX_VALUE + "|2");
    assertThat(sink.deadLetters()).hasSize(3);
  }

  @Test
  void balanceNeverDipsBelowItsConstraintEvenWithinABatch() {
    db.execute(
        "DROP TABLE t; CREATE TABLE t (id int PRIMARY KEY, total decimal(9, 2) CHECK (total >= 0),"
            + " n int)");
    SinkRun sink = sink();

    Stream.of("0.1", "-20", "0.2", "-0.05")
        .forEach(amount -> sink.add(1, "{'total':" + amount + "}"));
    sink.flush();

    assertThat(table()).containsExactly("1|0.25|3");
    assertThat(sink.deadLetters()).singleElement().asString().startsWith("t-0@1");
  }

  @Test
  void offsetsOfFormatOneOpen() throws IOException {
    load("offsets-format-1.sql");

    add(sink().at(1798000000000L), 43).flush();
    assertThat(table()).containsExactly("1|10|1");

    db.execute("UPDATE tenon_offsets SET format_version = 4");
    assertThat(db.problems("topics=t", SUMS[0]))
        .extractingByKey("offsets.table")
        .asString()
        .contains("upgrade");
  }

  @Test
  void offsetsOfFormatOneAreMigratedOnceKafkaHasTheTasksCommit() throws IOException {
    load("offsets-format-1.sql");
    JdbcTableStore store = db.store(SUMS[0]);

    assertThat(store.partitions().load(Map.of(FIRST, "AAAAAAAAAAAAAAAAAAAAAQ")))
        .containsExactly(new StoredPartition(FIRST, History.UNCONFIRMED, 42));
    store.partitions().confirm();

    List<String> migrated = db.rows("SELECT * FROM tenon_offsets");
    db.execute("DROP TABLE tenon_offsets");
    load("offsets-format-2.sql");
    assertThat(db.rows("SELECT * FROM tenon_offsets")).isEqualTo(migrated);
    assertThat(store.offsets(List.of(FIRST)))
        .containsExactly(new StoredOffset(FIRST, 3, 42, 41, 1798000000000L, OffsetSet.EMPTY));
  }

  @Test
  void topicsOfOneNameHaveOffsetsOfTheirOwnAndAResetReachesThemAll() {
    TopicPartition longest = new TopicPartition("x".repeat(249), 0);
    List<String> ids = List.of("a".repeat(22), "A".repeat(22));
    JdbcTableStore store = db.store(SUMS[0]);
    List<History> found = new ArrayList<>();
    for (String id : ids) {
      found.add(store.partitions().load(Map.of(longest, id)).get(0).history());
      store.partitions().restart(List.of(new PartitionStore.Restart(longest, 1, false)));
      store.partitions().confirm();
      StoredOffset from = store.offsets(List.of(longest)).get(0);
      store.write(
          List.of(),
          List.of(
              new StoredOffset.Move(from, new StoredOffset(longest, 0, 7, 6, 0, OffsetSet.EMPTY))));
    }
    assertThat(found).containsExactly(History.NONE, History.OF_ANOTHER_TOPIC);
    assertThat(storedOffset()).containsExactly("7", "7");

    new JdbcTableSinkConnector().alterOffsets(db.options(SUMS[0]), Map.of());

    assertThat(storedOffset()).containsExactly("-1", "-1");
  }

  @Test
  void taskThatStallsBeforeItRestartsAPartitionUndoesNothing() {
    add(sink(), 2).flush();
    PartitionStore stalled = db.store(SUMS[0]).partitions();
    stalled.load(Map.of(FIRST, ""));
    add(sink(), 4).flush();

    assertThatThrownBy(() -> stalled.restart(List.of(new PartitionStore.Restart(FIRST, 1, true))))
        .isInstanceOf(OutageException.class);
    assertThat(storedOffset()).containsExactly("4");
  }

  private void load(String file) throws IOException {
    try (InputStream fixture = getClass().getResourceAsStream(file)) {
      Stream.of(new String(fixture.readAllBytes(), UTF_8).split(";\n")).forEach(db::execute);
    }
  }

  private SinkRun sink() {
    return db.upsertSink(SUMS);
  }

  private void alter(Long offset) {
    new JdbcTableSinkConnector()
        .alterOffsets(db.options(SUMS[0]), Collections.singletonMap(FIRST, offset));
  }

  private static SinkRun add(SinkRun sink, int records) {
    IntStream.range(0, records).forEach(i -> sink.add(1, "{'total':10}"));
    return sink;
  }

  private List<String> table() {
    return db.rows("SELECT * FROM t ORDER BY id");
  }

  private List<String> storedOffset() {
    return db.rows("SELECT next_offset FROM tenon_offsets");
  }

  @Test
  void kafkasOffsetIsNotStoredBeforeTheWorkerHasSoughtTheDatabases() {
    add(sink(), 4).flush();

    assertThat(sink().seek(10).committable()).isZero();
    assertThat(storedOffset()).containsExactly("4");
  }
}
