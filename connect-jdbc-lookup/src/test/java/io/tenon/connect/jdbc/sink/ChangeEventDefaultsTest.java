package io.tenon.connect.jdbc.sink;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.jdbc.JdbcTableSinkTask;
import io.tenon.connect.jdbc.Lookups;
import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.util.Map;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What change events and tombstones do where the options do not say. */
class ChangeEventDefaultsTest {
  private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, v text)";

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "auto.create=true",
        "auto.create=true;pk.mode=record_value;pk.fields=id",
        "auto.create=true;insert.mode=upsert;pk.mode=record_value;pk.fields=id"
      })
  void eventsAreUpsertedAndDeleted(String settings) {
    SinkRun sink = db.intolerantSink(settings.split(";"));
    sink.add(key(1), event("c", null, row(1, "a"))).add(key(2), event("c", null, row(2, "b")));
    sink.flush().add(key(2), event("u", null, row(2, "new")));
    sink.add(key(1), event("d", row(1, ""), null)).add(key(1), null).flush();

    assertThat(db.rows("SELECT id, v FROM t")).containsExactly("2|new");
  }

  @Test
  void plainRecordsAreInsertedInTheirOrderAmongEvents() {
    db.execute(TABLE);
    SinkRun sink = db.sink();
    sink.add(key(1), event("c", null, row(1, "a"))).add(key(1), event("d", null, null));
    sink.add(null, row(1, "plain")).add(null, row(1, "duplicate"));
    sink.add(null, row(2, "plain")).add(key(2), event("u", null, row(2, "event"))).flush();

    assertThat(db.rows("TABLE t ORDER BY id")).containsExactly("1|plain", "2|event");
    assertThat(sink.deadLetters()).singleElement().asString().contains("t-0@3");
  }

  @Test
  void eventWithNoKeyToReadIsKeyedByItsRow() {
    db.execute(TABLE);
    SinkRun sink = db.intolerantSink();
    SchemaAndValue text = new SchemaAndValue(null, "{\"id\":2}");
    sink.add(null, event("c", null, row(1, "a"))).add(text, event("c", null, row(2, "b")));
    sink.add(text, event("u", null, row(2, "new"))).add(null, event("d", row(1, "a"), null));
    sink.flush();

    assertThat(db.rows("TABLE t")).containsExactly("2|new");
  }

  @Test
  void tableWithNoKeyTakesOnlyTheEventsOfASourceWithNone() {
    db.execute("CREATE TABLE t (id int, v text)");
    SinkRun sink = db.sink();
    sink.add(null, event("c", null, row(1, "a"))).add(null, event("u", row(1, "a"), row(1, "b")));
    sink.add(key(1), event("d", row(1, "a"), null)).add(key(1), null).flush();

    assertThat(db.rows("TABLE t")).containsExactly("1|b");
    assertThat(sink.deadLetters())
        .hasSize(2)
        .allMatch(cause -> cause.contains("insert.mode=insert"));
    assertThatThrownBy(() -> sink.add(key(2), event("c", null, row(2, "a"))).flush())
        .hasMessageContainingAll("no primary key", "insert.mode=insert");
  }

  @Test
  void tableThatNumbersItsRowsStopsTheTask() {
    db.execute("CREATE TABLE t (n serial PRIMARY KEY, id int, v text)");

    assertThatThrownBy(() -> db.sink().add(key(1), event("c", null, row(1, "a"))).flush())
        .hasMessageContainingAll("\"n\"", "insert.mode=insert");
  }

  @ParameterizedTest
  @ValueSource(strings = {"insert.mode=insert", "delete.enabled=false"})
  void deletesAreSkippedOnlyIfThatIsWrittenOut(String setting) {
    db.execute(TABLE);
    SinkRun sink = db.intolerantSink(setting);
    sink.add(key(1), event("c", null, row(1, "a")));
    sink.add(key(1), event("d", row(1, "a"), null)).add(key(1), null).flush();

    assertThat(db.rows("TABLE t")).containsExactly("1|a");
  }

  @ParameterizedTest
  @ValueSource(strings = {"insert.mode=update", "insert.mode=upsert;pk.mode=record_value"})
  void tombstoneThatCannotBeAppliedIsABadRecord(String settings) {
    db.execute(TABLE + "; INSERT INTO t VALUES (1, 'a')");
    SinkRun sink = db.sink(settings.split(";")).add("1", null).flush();

    assertThat(db.rows("TABLE t")).containsExactly("1|a");
    assertThat(sink.deadLetters()).singleElement().asString().contains("delete.enabled=false");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"pk.mode=record_value", "pk.mode=record_value;version.field=source.seq", ""})
  void updateOfAKeyColumnThatTheRowGivesRemovesTheFormerRow(String settings) {
    String key = settings.isEmpty() ? "id, v" : "v";
    db.execute("CREATE TABLE t (id int, v text, seq int, PRIMARY KEY (" + key + "))");
    SinkRun sink = db.sink(("insert.mode=upsert;" + settings).split(";"));
    sink.add(key(1), event("c", null, row(1, "a"))).add(key(2), event("c", null, row(2, "")));
    sink.flush().add(key(1), event("u", row(1, "a"), row(1, "b")));
    sink.add(key(3), event("c", null, row(3, "c"))).add(key(3), event("d", row(3, "c"), null));
    sink.add(key(1), event("d", row(1, ""), null)).flush();

    assertThat(db.rows("SELECT id, v FROM t ORDER BY id")).containsExactly("1|b", "2|");
    assertThat(sink.deadLetters()).singleElement().asString().contains("REPLICA IDENTITY FULL");
  }

  @Test
  void filterDeletesByTheKeyAndTheVersionOfItsRow() {
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v text, ver int); CREATE TABLE open AS SELECT 'open'"
            + " AS v");
    SinkRun sink =
        joining("table=open;on=v=v;join.type=inner", "version.field=ver", "pk.mode=record_value");
    String row = "{'id':%d,'v':'%s','ver':%d}";
    sink.add(key(1), row.formatted(1, "open", 2)).flush().add(key(1), row.formatted(1, "draft", 1));
    sink.add("2", row.formatted(2, "open", 1)).add("2", row.formatted(2, "closed", 3)).flush();
    sink.add("2", row.formatted(2, "open", 2));
    sink.add(null, row.formatted(3, "open", 1)).add(null, row.formatted(3, "closed", 2));
    sink.add(null, event("c", null, row.formatted(4, "open", 1)));
    sink.add(null, event("u", null, row.formatted(4, "closed", 2)));
    sink.add(null, "{'v':'closed'}").add(key(1), "{'id':1,'ver':9}").flush();

    assertThat(db.rows("TABLE t")).containsExactly("1|open|2");
    assertThat(sink.deadLetters()).isEmpty();
  }

  @Test
  void deleteOfARowWhoseMatchIsGoneStillFindsItsKey() {
    db.execute("CREATE TABLE t (id int, v text PRIMARY KEY); CREATE TABLE ids AS SELECT 1 AS id");
    SinkRun sink = joining("table=ids;on=id=id;join.type=inner", "pk.mode=record_value");
    sink.add(key(1), event("c", null, row(1, "a"))).flush();
    db.execute("DELETE FROM ids");

    sink.add(key(1), event("d", row(1, "a"), null)).flush();

    assertThat(db.rows("TABLE t")).isEmpty();
  }

  @Test
  void rowsOfOneEventThatShareAKeyStopTheTask() {
    db.execute("CREATE TABLE parts AS SELECT 1 AS id, n FROM generate_series(1, 2) n");
    SinkRun sink = joining("table=parts;on=id=id;multiple.matches=each", "auto.create=true");

    assertThatThrownBy(() -> sink.add(key(1), event("c", null, row(1, "a"))).flush())
        .hasMessageContainingAll("the same key", "PARTITION BY");
  }

  @Test
  void emptyTextBesideADefaultIsNoKeyToDeleteBy() {
    db.execute("CREATE TABLE t (id int, v text PRIMARY KEY, status text, price numeric)");
    SinkRun sink = db.sink("pk.mode=record_value");
    sink.add(key(1), event("d", "{'id':1,'v':'','status':'open'}", null));
    sink.add(key(1), event("d", "{'id':1,'v':'','price':'0.00'}", null)).flush();

    assertThat(sink.deadLetters()).hasSize(2).allMatch(cause -> cause.contains("REPLICA IDENTITY"));
  }

  @Test
  void rowWhoseTombstoneWouldDeleteAnotherIsRefused() {
    db.execute(TABLE);
    SinkRun sink = db.sink("insert.mode=upsert", "pk.mode=record_value");
    sink.add(key(1), row(1, "a")).add(key(1), row(2, "b")).flush();

    assertThat(db.rows("TABLE t")).containsExactly("1|a");
    assertThat(sink.deadLetters()).singleElement().asString().contains("delete.enabled=false");
  }

  @Test
  void tableOfEventsGetsTheEventsAndNeverARowOfNulls() {
    db.execute("CREATE TABLE t (op text, before jsonb, after jsonb, source jsonb)");
    String delete = event("d", row(1, "a"), null);
    for (String event : new String[] {event("u", null, row(1, "a")), delete}) {
      assertThatThrownBy(() -> db.sink("unknown.fields=ignore").add(key(1), event).flush())
          .hasMessageContaining("unwrap.change.events=false");
    }

    SinkRun sink = db.sink("unknown.fields=ignore", "unwrap.change.events=false");
    sink.add(key(1), event("u", null, row(1, "a"))).add(key(1), delete).add(key(1), null);
    sink.add(key(1), row(1, "no field has a column")).flush();

    assertThat(db.rows("SELECT op, COALESCE(after, before)->>'v' FROM t"))
        .containsExactly("u|a", "d|a");
    assertThat(sink.deadLetters())
        .singleElement()
        .asString()
        .contains("none of the record's fields");
  }

  private SinkRun joining(String join, String... settings) {
    Map<String, String> options = db.options(Lookups.asStage(db, "j", join));
    options.putAll(db.options(settings));
    options.put("stages", "j");
    return db.closeLater(new SinkRun(new JdbcTableSinkTask(), options, true));
  }

  private static String key(int id) {
    return "{'id':" + id + "}";
  }

  private static String row(int id, String v) {
    return "{'id':" + id + ",'v':'" + v + "'}";
  }

  private static String event(String op, String before, String after) {
    return "{'op':'%s','before':%s,'after':%s,'source':{'seq':1}}".formatted(op, before, after);
  }
}
