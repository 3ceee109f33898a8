package io.tenon.connect.jdbc.sink;

import static io.tenon.connect.localstack.fixture.PostgresEvents.UNCHANGED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.jdbc.Engine;
import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.Data;
import io.tenon.connect.localstack.fixture.LargeValueHistory;
import io.tenon.connect.localstack.fixture.PostgresEvents;
import io.tenon.connect.localstack.fixture.PostgresEvents.CapturedRecord;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Updates that change a row's primary key, which Debezium sends as a delete and a create. */
class ChangedKeysTest {
  private static final String TABLE =
      "CREATE TABLE t (id int PRIMARY KEY, n int, body text NOT NULL)";
  private static final String ROWS = "SELECT id, n, body FROM t ORDER BY id";

  private final PostgresEvents events = new PostgresEvents();
  private TestDatabase db;

  @AfterEach
  void closeSinks() {
    db.closePlugins();
  }

  @ParameterizedTest
  @MethodSource("io.tenon.connect.jdbc.Engine#servers")
  void randomHistoryEndsAsItsSource(Engine engine) {
    open(engine, TABLE);
    LargeValueHistory history = new LargeValueHistory(engine.ordinal(), 150);

    history.deliver(() -> db.intolerantSink("name=c"));

    assertThat(db.rows(ROWS)).isNotEmpty().isEqualTo(history.rows());
  }

  @ParameterizedTest
  @MethodSource("io.tenon.connect.jdbc.Engine#all")
  void childrenFollowTheKeyEvenIfTheCreateIsReadFirst(Engine engine) {
    open(
        engine,
        "CREATE TABLE t (id int PRIMARY KEY, n int UNIQUE, body text); CREATE TABLE child (parent"
            + " int, FOREIGN KEY (parent) REFERENCES t (id) ON UPDATE CASCADE ON DELETE CASCADE);"
            + " INSERT INTO t VALUES (1, 7, 'a'); INSERT INTO child VALUES (1)");
    List<CapturedRecord> halves = events.changeKey(key(1), key(2), row(2, 7, "'b'"));
    SinkRun sink = db.intolerantSink().partition(1);

    assertThat(halves.get(2).addTo(sink).isCaughtUp()).isFalse();
    halves.get(0).addTo(sink.partition(0));
    halves.get(1).addTo(sink).flush();

    assertThat(db.rows(ROWS)).containsExactly("2|7|b");
    assertThat(db.rows("SELECT parent FROM child")).containsExactly("2");
  }

  @ParameterizedTest
  @MethodSource("io.tenon.connect.jdbc.Engine#all")
  void valuesOutliveTheTaskThatDeletedTheirRow(Engine engine) {
    String more = engine.isPostgres() ? "bytea, more int[]" : "blob, more text";
    open(
        engine,
        "CREATE TABLE t (id int PRIMARY KEY, body text, doc "
            + (engine.isPostgres() ? "jsonb" : engine.isMySql() ? "json" : "text")
            + ", raw "
            + more
            + ")");
    String values =
        "SELECT body, doc, "
            + (engine == Engine.H2 ? "length(raw)" : engine.isPostgres() ? "raw::text" : "hex(raw)")
            + ", more FROM t";
    SinkRun first = db.intolerantSink("name=c");
    Schema schema = SchemaBuilder.struct().optional().field("raw", Schema.BYTES_SCHEMA).build();
    events
        .create(key(1), "{'body':'" + "é".repeat(9000) + "','doc':{'a':1},'more':[1,2]}")
        .addTo(first);
    first
        .add(key(1), Data.envelope("u", null, new Struct(schema).put("raw", new byte[] {0, -1})))
        .flush();
    List<String> before = db.rows(values);
    List<CapturedRecord> halves =
        events.changeKey(
            key(1), key(2), "{'body':%1$s,'doc':%1$s,'raw':%1$s,'more':%1$s}".formatted(UNCHANGED));

    halves.get(0).addTo(first).flush().close();
    halves.get(2).addTo(db.intolerantSink("name=c").partition(1)).flush();

    assertThat(db.rows(values + " WHERE id = 2")).isEqualTo(before).hasSize(1);
  }

  @Test
  void loginThatCannotRecordDeletesStopsOnlyBeforeALargeValueIsLost() {
    open(
        Engine.POSTGRES,
        TABLE + "; INSERT INTO t VALUES (1, 0, 'small'), (3, 0, repeat('x', 5000))");
    String[] login = db.newUser("mover", "delivery.guarantee=at_least_once");
    db.execute("GRANT ALL ON t TO mover");
    SinkRun sink = db.sink(login);

    events
        .changeKey(key(1), key(2), row(2, 1, "'small'"))
        .forEach(half -> half.addTo(sink).flush());
    events.changeKey(key(3), key(4), row(4, 1, UNCHANGED)).forEach(half -> half.addTo(sink));

    assertThatThrownBy(sink::flush).hasMessageContainingAll("tenon_key_changes", "CREATE TABLE");
    assertThat(db.rows("SELECT id FROM t ORDER BY id")).containsExactly("2", "3");
  }

  @Test
  void deleteThatFormatOneRecordedCompletesItsCreate() throws IOException {
    open(Engine.POSTGRES, TABLE);
    try (InputStream fixture = getClass().getResourceAsStream("key-changes-format-1.sql")) {
      db.execute(new String(fixture.readAllBytes(), UTF_8));
    }

    CapturedRecord create = events.changeKey(key(1), key(2), row(2, 1, UNCHANGED)).get(2);
    create.addTo(db.intolerantSink("name=c").partition(1)).flush();

    assertThat(db.rows(ROWS)).containsExactly("2|1|saved");
  }

  private void open(Engine engine, String tables) {
    db = new TestDatabase(engine);
    db.reset();
    db.execute(tables);
  }

  private static String key(int id) {
    return "{'id':" + id + "}";
  }

  private static String row(int id, int n, String body) {
    return "{'id':%d,'n':%d,'body':%s}".formatted(id, n, body);
  }
}
