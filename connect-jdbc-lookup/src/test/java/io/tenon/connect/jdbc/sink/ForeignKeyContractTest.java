package io.tenon.connect.jdbc.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.jdbc.Engine;
import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.process.Await;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** What the sink does about foreign keys on every database. */
@ParameterizedClass
@MethodSource("io.tenon.connect.jdbc.Engine#all")
class ForeignKeyContractTest {
  private static final String IMPATIENT = "foreign.key.wait.ms=0";

  @RegisterExtension final TestDatabase db;

  ForeignKeyContractTest(Engine engine) {
    db = new TestDatabase(engine);
  }

  @BeforeEach
  void createTables() {
    db.execute(
        "CREATE TABLE p (id int PRIMARY KEY); CREATE TABLE c (id int PRIMARY KEY, p_id int, n int,"
            + " FOREIGN KEY (p_id) REFERENCES p (id)); CREATE TABLE t (id int PRIMARY KEY)");
  }

  @Test
  void childWaitsForItsParentWhileOtherRowsAndTablesGoOn() {
    SinkRun sink = db.upsertSink();
    sink.topic("c").add(1, "{'p_id':7,'n':1}").add(2, "{'p_id':null}").add(1, "{'n':2}");
    sink.topic("t").add(5, "{}");

    awaitRows(sink, "SELECT id FROM c UNION ALL SELECT id FROM t ORDER BY 1", "2", "5");
    assertThat(sink.committable()).as("only the offset of t").isEqualTo(1);

    assertThat(sink.topic("p").add(7, "{}").flush().deadLetters()).isEmpty();
    assertThat(db.rows("SELECT * FROM c ORDER BY id")).containsExactly("1|7|2", "2|null|null");
  }

  @Test
  void parentsDeleteWaitsForItsChildren() {
    db.execute("INSERT INTO p VALUES (7), (8); INSERT INTO c VALUES (1, 7, 0), (2, 7, 0)");
    SinkRun sink = db.upsertSink().topic("p").add(7, null).add(9, "{}");

    awaitRows(sink, "SELECT id FROM p ORDER BY id", "7", "8", "9");

    assertThat(sink.topic("c").add(1, null).add(2, "{'p_id':8}").flush().deadLetters()).isEmpty();
    assertThat(db.rows("SELECT id FROM p ORDER BY id")).containsExactly("8", "9");
  }

  @Test
  void backlogWhoseParentHasSinceBeenDeletedLands() {
    SinkRun sink = db.upsertSink().topic("p").add(7, "{}").add(8, "{}").add(7, null).flush();

    sink.topic("c").add(1, "{'p_id':7}").add(2, "{'p_id':7,'n':5}").put().committable();
    sink.add(1, null).add(2, "{'p_id':8}").flush();

    assertThat(sink.deadLetters()).isEmpty();
    assertThat(db.rows("SELECT * FROM c")).containsExactly("2|8|5");
  }

  @Test
  void orphanAndDeleteOfAParentWithChildrenAreBadRecordsInTheEnd() {
    db.execute("INSERT INTO p VALUES (7); INSERT INTO c VALUES (1, 7, 0)");
    SinkRun sink = db.upsertSink(IMPATIENT);

    sink.topic("c").add(2, "{'p_id':404}").add(3, "{'p_id':7}").topic("p").add(7, null).flush();

    assertThat(db.rows("SELECT id FROM c UNION ALL SELECT id FROM p ORDER BY 1"))
        .containsExactly("1", "3", "7");
    assertThat(sink.deadLetters())
        .allMatch(message -> message.contains(IMPATIENT))
        .extracting(message -> message.split(":")[0])
        .containsExactlyInAnyOrder("c-0@0", "p-0@0");
  }

  @Test
  void amountsAreAddedOnceAcrossARestartAndAZombie() {
    db.execute("INSERT INTO p VALUES (8)");
    String[] sums = {"name=sums", "merge.functions=n:sum", "table.name.format=c"};
    List<SinkRun> sinks = new ArrayList<>();
    for (int task = 0; task < 2; task++) {
      SinkRun sink = db.upsertSink(sums);
      sinks.add(
          sink.add(2, "{'p_id':8,'n':1}").add(1, "{'p_id':7,'n':10}").add(2, "{'p_id':8,'n':100}"));
      assertThat(sink.start()).isEqualTo(task);
      awaitRows(sink, "SELECT n FROM c", "101");
    }

    db.execute("INSERT INTO p VALUES (7)");
    sinks.forEach(SinkRun::flush);

    assertThat(db.rows("SELECT n FROM c ORDER BY id")).containsExactly("10", "101");
    assertThat(db.rows("SELECT * FROM tenon_offsets_waiting")).isEmpty();
    assertThat(db.upsertSink(sums).start()).as("the last record, which is read again").isEqualTo(2);
  }

  @Test
  void plainInsertIsNotPassedByItsTombstone() {
    SinkRun sink =
        db.sink().topic("c").add(1, "{'id':1,'p_id':7}").add(1, null).add(2, "{'id':2,'p_id':7}");
    sink.put().committable();

    assertThat(sink.topic("p").add(7, "{'id':7}").flush().deadLetters()).isEmpty();
    assertThat(db.rows("SELECT id FROM c")).containsExactly("2");
  }

  @Test
  void foreignKeyThatIsAddedUnderARunningTaskIsWaitedFor() {
    SinkRun sink = db.upsertSink().add(5, "{}").flush();
    db.execute(
        "CREATE TABLE u (id int PRIMARY KEY, FOREIGN KEY (id) REFERENCES t (id)); INSERT INTO u"
            + " VALUES (5)");

    sink.add(5, null).add(6, "{}");
    awaitRows(sink, "SELECT id FROM t ORDER BY id", "5", "6");

    assertThat(sink.topic("u").add(5, null).flush().deadLetters()).isEmpty();
    assertThat(db.rows("SELECT id FROM t")).containsExactly("6");
  }

  private void awaitRows(SinkRun sink, String query, String... rows) {
    Await.until(
        query,
        () -> {
          sink.put().committable();
          return db.rows(query).equals(List.of(rows));
        });
  }
}
