package io.tenon.connect.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.localstack.fixture.SinkRun;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What change events and tombstones do where the options do not say. */
class ChangeEventDefaultsTest {
  @RegisterExtension final TestServer db = new TestServer();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "auto.create=true",
        "auto.create=true;insert.mode=upsert;pk.mode=record_value;pk.fields=id"
      })
  void eventsAreUpsertedAndDeleted(String settings) {
    SinkRun sink = db.intolerantSink(settings.split(";"));
    sink.add(key(1), event("c", null, row(1, "a"))).add(key(2), event("c", null, row(2, "b")));
    sink.flush().add(key(2), event("u", null, row(2, "new")));
    sink.add(key(1), event("d", row(1, ""), null)).add(key(1), null).flush();

    assertThat(db.live()).containsExactly("2|new");
  }

  @Test
  void plainRecordsBesideEventsAreStillAppendedOnce() {
    db.upsertTable();
    db.execute("CREATE TABLE log (id Int32, name String) ENGINE = MergeTree ORDER BY id");
    for (int run = 0; run < 2; run++) {
      SinkRun task = db.task();
      task.add(key(1), event("c", null, row(1, "a"))).route("log", key(1), row(1, "plain"));
      task.add(key(1), event("u", null, row(1, "b"))).flush().close();
    }

    assertThat(db.live()).containsExactly("1|b");
    assertThat(db.rows("SELECT * FROM log")).containsExactly("1|plain");
  }

  @Test
  void tableThatReplacesNoRowNamesTheModeThatAppends() {
    db.appendTable("id Int32, name String");
    SinkRun sink = db.sink().add(key(1), row(1, "plain")).add(key(1), null).flush();

    assertThat(sink.deadLetters()).singleElement().asString().contains("insert.mode=insert");
    assertThatThrownBy(() -> sink.add(key(1), event("c", null, row(1, "a"))).flush())
        .hasMessageContainingAll("ReplacingMergeTree", "insert.mode=insert");

    db.intolerantSink("insert.mode=insert").add(key(2), event("u", null, row(2, "b"))).flush();
    assertThat(db.all()).containsExactly("1|plain", "2|b");
  }

  @Test
  void tableWithNoDeleteFlagTakesUpsertsAndRefusesEachDelete() {
    db.execute(
        "CREATE TABLE t (id Int32, name String, _version UInt64) ENGINE ="
            + " ReplacingMergeTree(_version) ORDER BY id");
    SinkRun sink = db.sink().add(key(1), event("c", null, row(1, "a")));
    sink.add(key(1), event("d", row(1, "a"), null)).flush();

    assertThat(db.live()).containsExactly("1|a");
    assertThat(sink.deadLetters()).singleElement().asString().contains("no delete flag");
  }

  @Test
  void updateOfAKeyColumnThatTheRowGivesRemovesTheFormerRow() {
    db.upsertTable("id Int32, name String", "ORDER BY name");
    SinkRun sink = db.intolerantSink("pk.mode=record_value", "pk.fields=name");
    sink.add(key(1), event("c", null, row(1, "a"))).flush();
    sink.add(key(1), event("u", row(1, "a"), row(1, "b"))).flush();

    assertThat(db.live()).containsExactly("1|b");
  }

  @Test
  void deleteIsNeverGivenThePlaceholderOfAVersion() {
    db.upsertTable("id Int32, name String, ver Int32", "ORDER BY id");
    SinkRun sink = db.sink("version.field=after.ver");
    sink.add(key(1), event("c", null, "{'id':1,'name':'a','ver':5}"));
    sink.add(key(1), event("d", "{'id':1,'name':'','ver':0}", null)).flush();

    assertThat(sink.deadLetters()).singleElement().asString().contains("REPLICA IDENTITY FULL");
  }

  private static String key(int id) {
    return "{'id':" + id + "}";
  }

  private static String row(int id, String name) {
    return "{'id':" + id + ",'name':'" + name + "'}";
  }

  private static String event(String op, String before, String after) {
    return "{'op':'%s','before':%s,'after':%s}".formatted(op, before, after);
  }
}
