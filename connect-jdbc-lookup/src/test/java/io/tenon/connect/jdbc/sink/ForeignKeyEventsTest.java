package io.tenon.connect.jdbc.sink;

import static io.tenon.connect.localstack.fixture.PostgresEvents.UNCHANGED;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.PostgresEvents;
import io.tenon.connect.localstack.fixture.PostgresEvents.CapturedRecord;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.process.Await;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Debezium's changes of key and its redeliveries, in tables that have foreign keys. */
class ForeignKeyEventsTest {
  private static final String ONE = "{'id':1}";
  private static final String TWO = "{'id':2}";

  @RegisterExtension final TestDatabase db = new TestDatabase();

  private final PostgresEvents events = new PostgresEvents();

  @BeforeEach
  void createTables() {
    db.execute(
        """
        CREATE TABLE p (id int PRIMARY KEY, body text); INSERT INTO p VALUES (1, 'old');
        CREATE TABLE t (id int PRIMARY KEY, p_id int REFERENCES p, body text)
        """);
  }

  @Test
  void copiesAndTheirTombstonesAreSkippedAcrossARestart() {
    List<CapturedRecord> sent =
        List.of(
            events.create(ONE, "{'id':1,'p_id':1}"),
            events.delete(ONE, ONE),
            new CapturedRecord(ONE, null, "", ""),
            events.create(ONE, "{'id':1,'body':'again'}"));
    SinkRun sink = db.intolerantSink("name=copies");
    sent.forEach(event -> event.addTo(sink));
    sink.flush();
    db.execute("DELETE FROM p");
    sent.subList(0, 2).forEach(event -> event.addTo(sink));
    sink.flush().close();

    SinkRun next = db.intolerantSink("name=copies");
    Stream.concat(sent.stream(), sent.stream()).forEach(event -> event.addTo(next));
    events.create(TWO, TWO).addTo(next).flush();

    assertThat(db.rows("TABLE t ORDER BY id")).containsExactly("1|null|again", "2|null|null");
  }

  @Test
  void parentOutlivesTheChangesOfAChildThatHasNoKey() {
    db.execute("CREATE TABLE notes (p_id int REFERENCES p, n int)");
    SinkRun sink = db.intolerantSink();
    String first = "{'p_id':2,'n':1}";
    String second = "{'p_id':2,'n':2}";

    events.create(TWO, TWO).addTo(sink.topic("p").at(1));
    events.create(null, first).addTo(sink.topic("notes").at(2));
    events.update(null, first, second).addTo(sink.at(3));
    events.delete(null, second).addTo(sink.at(4));
    events.delete(TWO, TWO).addTo(sink.topic("p").at(5)).flush();

    assertThat(db.rows("SELECT id FROM p UNION ALL SELECT n FROM notes")).containsExactly("1");
  }

  @Test
  void childrenFollowAChangedKeyThatTheTargetDoesNotCascade() {
    db.execute("INSERT INTO t VALUES (1, 1)");
    SinkRun sink = db.intolerantSink();

    events.changeKey(ONE, TWO, TWO).forEach(half -> half.addTo(sink.topic("p").at(1)));
    events.update(ONE, null, "{'id':1,'p_id':2}").addTo(sink.topic("t").at(2)).flush();

    assertThat(db.rows("SELECT id FROM p UNION ALL SELECT p_id FROM t")).containsExactly("2", "2");
  }

  @Test
  void changeOfKeyDoesNotCascadeAsADelete() {
    db.execute(
        "CREATE TABLE c (p_id int REFERENCES p ON DELETE CASCADE); INSERT INTO c VALUES (1)");
    SinkRun sink = db.sink("foreign.key.wait.ms=0").topic("p");

    events.changeKey(ONE, TWO, TWO).forEach(half -> half.addTo(sink));
    Await.until("the dead letter", () -> !sink.put().deadLetters().isEmpty());

    assertThat(sink.deadLetters().get(0)).contains("public.c still refers to the old one");
    assertThat(db.rows("TABLE c")).containsExactly("1");
  }

  @Test
  void parentOutlivesAnEarlierChangeOfKeyOfItsChild() {
    SinkRun sink = db.intolerantSink();
    CapturedRecord create = events.create(ONE, "{'id':1,'p_id':1,'body':'large'}");
    List<CapturedRecord> keyChange =
        events.changeKey(ONE, TWO, "{'id':2,'p_id':1,'body':" + UNCHANGED + "}");
    CapturedRecord update =
        events.update(TWO, null, "{'id':2,'p_id':null,'body':" + UNCHANGED + "}");

    events.delete(ONE, ONE).addTo(sink.topic("p").at(4));
    create.addTo(sink.topic("t").at(1));
    keyChange.forEach(half -> half.addTo(sink.at(2)));
    update.addTo(sink.at(3)).flush();

    assertThat(db.rows("TABLE t")).containsExactly("2|null|large");
    assertThat(db.rows("TABLE p")).isEmpty();
  }

  @Test
  void largeValueFollowsItsRowThoughTheOldKeyHasANewChild() {
    SinkRun sink = db.intolerantSink("foreign.key.wait.ms=20000");
    List<CapturedRecord> keyChange =
        events.changeKey(ONE, TWO, "{'id':2,'body':" + UNCHANGED + "}");
    CapturedRecord again = events.create(ONE, "{'id':1,'body':'new'}");
    events.create(ONE, "{'id':1,'p_id':1}").addTo(sink.at(3)).flush();

    keyChange.forEach(half -> half.addTo(sink.topic("p").at(1)));
    again.addTo(sink.at(2)).flush();

    assertThat(db.rows("TABLE p ORDER BY id")).containsExactly("1|new", "2|old");
  }
}
