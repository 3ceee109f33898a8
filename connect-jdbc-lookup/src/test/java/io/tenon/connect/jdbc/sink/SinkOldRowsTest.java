package io.tenon.connect.jdbc.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tenon.connect.jdbc.Engine;
import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.fixture.SourceRow;
import io.tenon.connect.localstack.process.Await;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The value of an added column in the rows that are older than it. */
@ParameterizedClass
@MethodSource("io.tenon.connect.jdbc.Engine#servers")
class SinkOldRowsTest {
  private static final Schema ZERO = SchemaBuilder.int32().defaultValue(0);
  private static final Schema EMPTY = SchemaBuilder.string().defaultValue("");
  private static final Schema NOW = SourceRow.time("MicroTimestamp").defaultValue(0L);
  private static final String FORMAT = " (Tenon Connect, format 1)";
  private static final String OF_TOPIC = " in topic 856a5aa8";
  private static final String WRONG = "may hold other values";
  private static final String OLDER = "the row is older";

  @RegisterExtension final TestDatabase db;

  private final Engine engine;

  SinkOldRowsTest(Engine engine) {
    this.engine = engine;
    db = new TestDatabase(engine);
  }

  @Test
  void literalDefaultsGoThroughABackfillAndLoseTheirNotes() {
    SinkRun sink = oldRows(6);
    for (int id = 1; id <= 6; id++) {
      row(id, ZERO, id + 1).with("token", EMPTY, token(id)).updatedIn((id + 1) / 2, sink);
    }
    row(7, ZERO, 9).with("token", EMPTY, token(7)).insertedIn(7, sink).flush();
    assertThat(comments()).hasSize(2).containsOnly("Value assumed in older rows" + FORMAT);

    row(8, ZERO, 0).with("token", EMPTY, "").insertedIn(8, sink).flush();

    assertThat(comments()).isEmpty();
  }

  @Test
  void sequenceStopsEveryTaskUntilTheStatementInTheQuestionIsRun() {
    SinkRun sink = oldRows(3);
    IntStream.rangeClosed(4, 8).forEach(id -> row(id * 10, ZERO, id).insertedIn(id, sink));
    assertThatThrownBy(sink::flush).hasMessageContaining(WRONG);

    SourceRow later = row(1, ZERO, 1);
    String question = catchThrowable(later.into(replica())::flush).getMessage();
    db.execute(question.replaceFirst(".* run (.*) and have Debezium.*", "$1"));

    later.into(replica()).flush();
    assertThat(db.rows("SELECT c FROM t WHERE id = 1")).containsExactly("1");
  }

  @Test
  void randomTextCountsOnlyInOldRowsAlsoAfterARestart() {
    SinkRun first = oldRows(3);
    IntStream.rangeClosed(4, 6).forEach(id -> row(id, EMPTY, token(id)).insertedIn(id, first));
    first.flush().close();

    SinkRun sink = replica();
    IntStream.rangeClosed(4, 6).forEach(id -> row(id, EMPTY, token(id)).updatedIn(10 + id, sink));
    sink.flush();
    IntStream.rangeClosed(1, 3).forEach(id -> row(id, EMPTY, token(id)).updatedIn(10 + id, sink));

    assertThatThrownBy(sink::flush).hasMessageContaining(WRONG);
  }

  @Test
  void laterBeforeImageRefutesANullThatWasAssumed() {
    SourceRow added = row(2, Schema.OPTIONAL_STRING_SCHEMA, "b");
    added.replacing(added, added.into(oldRows(1))).flush();

    SinkRun sink = added.replacing(added, replica()).flush();

    assertThatThrownBy(row(1, Schema.OPTIONAL_STRING_SCHEMA, "a").outOf(sink)::flush)
        .hasMessageContaining(WRONG);
  }

  @ParameterizedTest
  @ValueSource(strings = {"record_key", "record_value"})
  void rowWhoseUpdateWasRefusedRefutesNothing(String keyMode) {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, n date)");
    db.execute("INSERT INTO t VALUES (1, NULL)");
    SinkRun sink = replica("pk.mode=" + keyMode, "pk.fields=id");
    dated(2, null, "b").into(sink).flush();

    dated(1, "none", "x").replacing(dated(1, null, null), sink).flush();
    dated(1, "2024-03-01", "x").replacing(dated(1, "none", "x"), sink).flush();

    assertThat(sink.deadLetters()).hasSize(1);
    assertThat(db.rows("SELECT n, c FROM t WHERE id = 1")).containsExactly("2024-03-01|x");
  }

  @Test
  void secondRowMustRefuteWhereAConverterMayHaveRejectedAnUpdate() {
    oldRows(2);
    SinkRun sink = new SourceRow(3).with("c", "new").into(replica("errors.tolerance=all")).flush();
    SourceRow first = new SourceRow(1).with("c", "a");
    SourceRow second = new SourceRow(2).with("c", "b");

    first.replacing(first, first.replacing(first, sink)).flush();

    assertThatThrownBy(second.replacing(second, sink)::flush).hasMessageContaining(WRONG);
  }

  @Test
  void beforeImagesAreWeighedWhereOnlyTheRowHasTheKey() {
    oldRows(1);
    SinkRun sink = new SourceRow(2).with("c", "b").into(withoutKafkaKeys()).flush();
    SourceRow old = new SourceRow(1).with("c", "a");

    assertThatThrownBy(old.replacing(old, sink)::flush).hasMessageContaining(WRONG);
  }

  @Test
  void twoOldRowsGiveTheirTimeWhereOnlyTheRowHasTheKey() {
    oldRows(3);
    SinkRun sink = withoutKafkaKeys();
    for (int id = 1; id <= 2; id++) {
      row(id, NOW, 1_000_000L).replacing(row(id, NOW, 1_000_000L), sink);
    }

    Await.until(
        "the column",
        () -> {
          sink.put();
          return db.rows("SELECT * FROM t WHERE id = 3").get(0).contains("1970-01-01 00:00:01");
        });
  }

  @Test
  void olderRowOfAnotherTopicNeverHadTheColumn() {
    SinkRun sink = replica("table.name.format=t").partition(1).at(20);
    row(2, Schema.INT32_SCHEMA, 2).into(sink).flush();

    new SourceRow(1).into(sink.topic("other").at(10)).flush();

    assertThat(db.rows("SELECT id, c FROM t ORDER BY id")).containsExactly("1|null", "2|2");
    assertThatThrownBy(new SourceRow(3).into(replica().at(10))::flush).hasMessageContaining(OLDER);
  }

  @Test
  void oldRowThatIsWrittenJustBeforeItsColumnIsAddedStopsTheTable() throws SQLException {
    db.execute("CREATE TABLE t (id int PRIMARY KEY)");
    Connection otherTask = db.begin("INSERT INTO t VALUES (1)");
    SinkRun sink = waitingToAddAColumn();

    otherTask.commit();

    // The task fails with the question once both of its partitions have stopped.
    assertThatThrownBy(row(3, Schema.INT32_SCHEMA, 3).into(sink.partition(0))::flush)
        .hasMessageContaining(engine.isPostgres() ? "do not say what its older rows" : WRONG);
  }

  @Test
  void rowThatAnotherTaskWritesWithTheNewColumnIsNoOldRow() throws SQLException {
    db.execute("CREATE TABLE t (id int PRIMARY KEY)");
    Connection otherTask = db.begin("SELECT * FROM t");
    SinkRun sink = waitingToAddAColumn();
    String note = "Value unknown in rows from before 0.0%d0000000" + OF_TOPIC + FORMAT;
    String insert = "INSERT INTO t (id, c) VALUES (1, 1)";

    if (engine.isPostgres()) {
      execute(
          otherTask,
          "ALTER TABLE t ADD c int; COMMENT ON COLUMN t.c IS '%s'; %s"
              .formatted(note.formatted(1), insert));
      otherTask.commit();
    } else {
      // MySQL cannot alter the table in a transaction, so the row queues behind the sink's ALTER.
      Connection writer = db.closeLater(db.client().connect());
      CompletableFuture<Void> written =
          CompletableFuture.runAsync(
              () ->
                  Await.until(
                      "the row", () -> catchThrowable(() -> execute(writer, insert)) == null));
      awaitLockWaits(2);
      otherTask.commit();
      written.join();
    }

    sink.flush();
    assertThat(db.rows("SELECT c FROM t ORDER BY id")).containsExactly("1", "2");
    assertThat(comments()).containsExactly(note.formatted(engine.isPostgres() ? 1 : 2));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void olderRowOfAnotherPartitionWaitsForADefaultAndALaterOneHasLostTheColumn(boolean exists) {
    if (exists) {
      db.execute("CREATE TABLE t (id int PRIMARY KEY)");
    }
    row(2, NOW, 1_000_000L).into(replica().partition(1).at(20)).flush();

    assertThatThrownBy(new SourceRow(1).into(replica().at(10))::flush).hasMessageContaining(OLDER);
    new SourceRow(3).into(replica().at(30)).flush();
    db.execute("ALTER TABLE t ALTER c SET DEFAULT '2024-03-01 10:00:00'");
    new SourceRow(1).into(replica().at(10)).flush();

    assertThat(db.rows("SELECT id FROM t WHERE c = '2024-03-01 10:00:00'")).containsExactly("1");
  }

  @Test
  void sequenceMattersOnlyOnceAnOlderRowHasComeFromAnotherPartition() {
    SinkRun sink = replica().partition(1).at(20);
    IntStream.rangeClosed(2, 7).forEach(id -> row(id, ZERO, id).insertedIn(id, sink));
    sink.flush();
    assertThat(comments())
        .containsExactly("Value to be assumed in rows from before 0.020000000" + OF_TOPIC + FORMAT);

    new SourceRow(1).into(replica().at(10)).flush();

    SinkRun later = replica();
    IntStream.rangeClosed(8, 12).forEach(id -> row(id, ZERO, id).insertedIn(id, later));
    assertThatThrownBy(later::flush).hasMessageContaining(WRONG);
  }

  @ParameterizedTest
  @CsvSource({
    "Value wrong in older rows, " + WRONG,
    "Value unknown in rows from before 0.020000000" + OF_TOPIC + ", " + OLDER
  })
  void noteOfFormatOneIsUnderstood(String note, String question) {
    String comment = "'" + note + FORMAT + "'";
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY, c int"
            + (engine.isPostgres()
                ? "); COMMENT ON COLUMN t.c IS " + comment
                : " COMMENT " + comment + ")"));

    assertThatThrownBy(new SourceRow(1).into(replica().at(10))::flush)
        .hasMessageContaining(question);
  }

  private List<String> comments() {
    return db.rows(
        engine.isPostgres()
            ? "SELECT description FROM pg_description WHERE objoid = 't'::regclass AND objsubid > 0"
            : "SELECT column_comment FROM information_schema.columns WHERE table_name = 't'"
                + " AND table_schema = database() AND column_comment <> ''");
  }

  private SinkRun oldRows(int count) {
    SinkRun sink = replica();
    IntStream.rangeClosed(1, count).forEach(id -> new SourceRow(id).into(sink));
    return sink.flush();
  }

  private SinkRun replica(String... settings) {
    return db.sink(
        Stream.concat(Stream.of("auto.create=true", "auto.evolve=true"), Stream.of(settings))
            .toArray(String[]::new));
  }

  private SinkRun withoutKafkaKeys() {
    return replica(
            "insert.mode=upsert", "delete.enabled=true", "pk.mode=record_value", "pk.fields=id")
        .through(r -> r.newRecord(r.topic(), 0, null, null, r.valueSchema(), r.value(), null));
  }

  /** Returns a sink that has found the table empty, and waits for a lock in order to alter it. */
  private SinkRun waitingToAddAColumn() {
    SinkRun sink = row(2, Schema.INT32_SCHEMA, 2).into(replica().partition(1).at(20)).put();
    awaitLockWaits(1);
    return sink;
  }

  private void awaitLockWaits(int count) {
    String waits =
        engine.isPostgres()
            ? "SELECT 1 FROM pg_locks WHERE NOT granted"
            : "SELECT 1 FROM information_schema.processlist WHERE state LIKE '%metadata lock'";
    Await.until("a wait for the table", () -> db.rows(waits).size() >= count);
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private static SourceRow dated(int id, String date, String added) {
    return new SourceRow(id).with("n", date).with("c", added);
  }

  private static String token(int seed) {
    return UUID.nameUUIDFromBytes(new byte[] {(byte) seed}).toString();
  }

  private static SourceRow row(int id, Schema type, Object value) {
    return new SourceRow(id).with("c", type, value);
  }
}
