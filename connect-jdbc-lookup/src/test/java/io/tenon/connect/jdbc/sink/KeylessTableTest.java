package io.tenon.connect.jdbc.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.jdbc.Engine;
import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.KeylessHistory;
import io.tenon.connect.localstack.fixture.PostgresEvents;
import io.tenon.connect.localstack.fixture.PostgresEvents.CapturedRecord;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.process.Await;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Change events of a source table with no key. */
class KeylessTableTest {
  private static final String TABLE = "CREATE TABLE t (n int, name varchar(9))";
  private static final String RUN = "__debezium.context.runId";
  private static final String A = "{'n':1,'name':'a'}";
  private static final String B = "{'n':2,'name':'b'}";

  private final PostgresEvents events = new PostgresEvents();
  private TestDatabase db;

  @AfterEach
  void closeSinks() {
    db.closePlugins();
  }

  @ParameterizedTest
  @MethodSource("io.tenon.connect.jdbc.Engine#all")
  void randomHistoryEndsAsItsSource(Engine engine) {
    open(engine, TABLE);
    KeylessHistory history = new KeylessHistory(engine.ordinal(), 150);

    history.deliver(() -> db.intolerantSink("name=c", "truncate.enabled=true"));

    assertThat(rows()).containsExactlyInAnyOrderElementsOf(history.rows());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"insert.mode=upsert", "version.field=source", "delivery.guarantee=at_least_once"})
  void createdTableTakesEachEventOnce(String setting) {
    open(Engine.POSTGRES, "SELECT 1");
    List<CapturedRecord> all =
        List.of(events.create(null, A), events.create(null, A), events.update(null, A, B));

    for (int run = 0; run < 2; run++) {
      SinkRun task = db.intolerantSink("name=c", "auto.create=true", setting);
      all.forEach(record -> record.addTo(task));
      task.flush().close();
    }

    assertThat(db.rows("SELECT n::int, name FROM t")).containsExactlyInAnyOrder("1|a", "2|b");
  }

  @ParameterizedTest
  @MethodSource("io.tenon.connect.jdbc.Engine#servers")
  void rowsThatDifferInOneValueAreToldApart(Engine engine) {
    open(
        engine,
        "CREATE TABLE t (f float4, d float8, j json, c char(3), v varchar(9), m decimal(6, 2), at "
            + engine.localTime()
            + ")");
    String row =
        "{'f':0.1,'d':0.3,'j':{'a':[1]},'c':'x"
            + " ','v':'y','m':1.5,'at':'2024-01-02T03:04:05.000001'}";
    List<String> others =
        Stream.of(
                "0.1>0.10000001",
                "0.3>0.30000000000000004",
                "[1]>[2]",
                "'x '>'X'",
                "'y'>'y '",
                "1.5>1.51",
                "001>002")
            .map(
                edit ->
                    row.replace(
                        edit.substring(0, edit.indexOf('>')),
                        edit.substring(edit.indexOf('>') + 1)))
            .toList();
    SinkRun sink = db.intolerantSink();
    others.forEach(other -> events.create(null, other).addTo(sink));
    sink.flush();
    List<String> before = db.rows("SELECT * FROM t");

    events.create(null, row).addTo(sink);
    events.delete(null, row).addTo(sink).flush();

    assertThat(db.rows("SELECT * FROM t")).hasSize(7).containsExactlyInAnyOrderElementsOf(before);
  }

  @Test
  void deleteRemovesOneRowOfOnePartition() {
    open(
        Engine.POSTGRES,
        TABLE
            + " PARTITION BY LIST (n); CREATE TABLE one PARTITION OF t FOR VALUES IN (1); CREATE"
            + " TABLE rest PARTITION OF t DEFAULT; INSERT INTO t VALUES (1, 'a'), (2, 'b')");

    events.delete(null, B).addTo(db.intolerantSink()).flush();

    assertThat(rows()).containsExactly("1|a");
  }

  @Test
  void deleteWaitsForItsInsertOrCancelsItIfThatLacksAParent() {
    open(
        Engine.POSTGRES,
        "CREATE TABLE parent (n int PRIMARY KEY); CREATE TABLE t (n int REFERENCES parent, name"
            + " text)");
    SinkRun sink = db.intolerantSink();
    Stream.of(A, B, B).forEach(row -> events.create(null, row).addTo(sink));
    events.delete(null, A).addTo(sink);
    events.update(null, B, "{'n':2,'name':'c'}").addTo(sink);
    assertThat(sink.isCaughtUp()).isFalse();

    events.create("{'n':2}", "{'n':2}").addTo(sink.topic("parent")).flush();

    assertThat(rows()).containsExactlyInAnyOrder("2|b", "2|c");
  }

  @Test
  void equalRowsOfOneStatementAreToldFromTheirRedelivery() {
    open(Engine.POSTGRES, TABLE);
    CapturedRecord copied = events.create(null, A);
    SinkRun sink = db.intolerantSink();

    for (String run : List.of("first", "first", "second", "second", "second")) {
      copied.addTo(sink.header(RUN, run)).flush();
    }

    assertThat(rows()).hasSize(3);
  }

  @Test
  void snapshotThatStartsOverReplacesItsRowsAndALaterOneAsks() {
    open(Engine.POSTGRES, TABLE);
    SinkRun first = db.intolerantSink("name=c");
    events.snapshot(A, B).forEach(record -> record.addTo(first));
    events.snapshot(A, A).forEach(record -> record.addTo(first));
    events.update(null, A, B).addTo(first).flush();
    assertThat(rows()).containsExactlyInAnyOrder("1|a", "2|b");
    CapturedRecord again = events.snapshot(B).get(0);

    assertThatThrownBy(again.addTo(first)::flush).hasMessageContaining("TRUNCATE TABLE public.t");
    first.close();
    db.execute("TRUNCATE TABLE public.t");
    again.addTo(db.intolerantSink("name=c").seek(5)).flush();

    assertThat(rows()).containsExactly("2|b");
  }

  @Test
  void eventThatFindsNoRowSaysWhatToSet() {
    open(Engine.POSTGRES, TABLE);
    SinkRun sink = db.sink();

    events.create(null, A).addTo(sink);
    events.update(null, null, B).addTo(sink);
    events.update(null, B, A).addTo(sink).flush();

    assertThat(rows()).containsExactly("1|a");
    assertThat(sink.deadLetters())
        .hasSize(2)
        .allSatisfy(
            cause -> assertThat(cause).contains("REPLICA IDENTITY FULL", "binlog_row_image"));
  }

  @Test
  void topicWithSeveralPartitionsStopsBeforeItsFirstRowUnlessRowsAreOnlyToBeAdded() {
    open(Engine.POSTGRES, TABLE);
    CapturedRecord create = events.create(null, A);
    SinkRun sink = create.addTo(db.sink().partition(1));
    create.addTo(sink.partition(0));

    assertThatThrownBy(sink::flush)
        .hasMessageContainingAll("topic.creation.default.partitions=1", "insert.mode=insert");
    assertThat(rows()).isEmpty();

    create.addTo(db.sink("insert.mode=insert").partition(1)).flush();
    assertThat(rows()).containsExactly("1|a");
  }

  @Test
  void rowThatWaitedThroughACrashLandsAndItsLaterNeighbourIsNotTakenTwice() {
    open(
        Engine.POSTGRES,
        "CREATE TABLE parent (n int PRIMARY KEY); INSERT INTO parent VALUES (2);"
            + " CREATE TABLE t (n int REFERENCES parent, name text)");
    List<CapturedRecord> sent = List.of(events.create(null, A), events.create(null, B));
    SinkRun first = db.intolerantSink("name=c");
    sent.forEach(record -> record.addTo(first.header(RUN, "first")));
    Await.until("the row that has a parent", () -> !first.isCaughtUp() && !rows().isEmpty());
    first.close();
    db.execute("INSERT INTO parent VALUES (1)");

    SinkRun second = db.intolerantSink("name=c");
    sent.forEach(record -> record.addTo(second.header(RUN, "first")));
    second.flush();
    sent.get(1).addTo(second.header(RUN, "second")).flush();

    assertThat(rows()).containsExactlyInAnyOrder("1|a", "2|b");
  }

  @Test
  void cursorOfFormatOneRecognisesARedelivery() throws IOException {
    open(Engine.POSTGRES, TABLE);
    try (InputStream fixture = getClass().getResourceAsStream("delivery-cursor-format-1.sql")) {
      db.execute(new String(fixture.readAllBytes(), UTF_8));
    }
    SinkRun sink = db.intolerantSink().seek(2);

    Stream.of(A, A, B).forEach(row -> events.create(null, row).addTo(sink));
    sink.flush();

    assertThat(rows()).containsExactly("2|b");
  }

  private List<String> rows() {
    return db.rows("SELECT n, name FROM t");
  }

  private void open(Engine engine, String tables) {
    db = new TestDatabase(engine);
    db.reset();
    db.execute(tables);
  }
}
