package io.tenon.connect.jdbc.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.store.OffsetsMovedException;
import io.tenon.connect.core.store.StoredOffset;
import io.tenon.connect.jdbc.JdbcTableSinkConnector;
import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.process.Await;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Cycles, privileges, stored offsets and schema changes with foreign keys, on PostgreSQL. */
class ForeignKeysTest {
  private static final String PARENT_AND_CHILD =
      "CREATE TABLE p (id int PRIMARY KEY); CREATE TABLE t (id int PRIMARY KEY, p_id int REFERENCES"
          + " p)";

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "REFERENCES t",
        "NOT NULL REFERENCES t DEFERRABLE INITIALLY DEFERRED",
        "NOT NULL REFERENCES t DEFERRABLE"
      })
  void rowsThatReferToEachOtherAreWrittenAndDeleted(String constraint) {
    db.execute(
        "CREATE TABLE d (id int PRIMARY KEY); CREATE TABLE t (id int PRIMARY KEY, d_id int NOT NULL"
            + " REFERENCES d); ALTER TABLE d ADD head int "
            + constraint);
    SinkRun sink = db.upsertSink("foreign.key.wait.ms=0");

    sink.add(5, "{'d_id':1}")
        .add(6, "{'d_id':1}")
        .topic("d")
        .add(1, "{'head':5}")
        .add(2, "{'head':404}")
        .flush();

    assertThat(db.rows("TABLE d UNION ALL TABLE t ORDER BY 1"))
        .containsExactly("1|5", "5|1", "6|1");
    assertThat(sink.deadLetters()).singleElement().asString().startsWith("d-0@1");

    sink.at(1).add(1, null).topic("t").at(2).add(5, null).add(6, null).flush();

    assertThat(db.rows("TABLE d UNION ALL TABLE t")).isEmpty();
    assertThat(sink.deadLetters()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " ON DELETE CASCADE"})
  void truncateOfAParentWhoseChildrenStayStopsTheTask(String action) {
    db.execute(
        PARENT_AND_CHILD.replace("REFERENCES p", "REFERENCES p" + action)
            + "; INSERT INTO p VALUES (7); INSERT INTO t VALUES (1, 7)");
    SinkRun sink = db.upsertSink("foreign.key.wait.ms=0").topic("shop.public.p");

    assertThatThrownBy(sink.add(null, "{'op':'t','source':{'schema':'public','table':'p'}}")::flush)
        .hasMessageContaining("truncate.enabled=false");
    assertThat(db.rows("TABLE t")).containsExactly("1|7");
  }

  @Test
  void provisionalWriteOfAZombieIsFenced() {
    db.execute(PARENT_AND_CHILD);
    SinkRun owner = db.upsertSink("name=fenced").add(1, "{'p_id':7}").add(2, "{'p_id':null}");
    Await.until(
        "the second row", () -> owner.put().committable() == 0 && !db.rows("TABLE t").isEmpty());
    JdbcTableStore zombie = db.store("name=fenced");
    StoredOffset seen = zombie.offsets(List.of(new TopicPartition("t", 0))).get(0);
    List<StoredOffset.Move> fence = List.of(new StoredOffset.Move(seen, seen));
    zombie.write(List.of(), fence);

    owner.topic("p").add(7, "{}").flush();

    assertThatThrownBy(() -> zombie.write(List.of(), fence))
        .isInstanceOf(OffsetsMovedException.class);
  }

  @Test
  void longChainThatComesChildrenFirstTakesFewTransactions() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, next int REFERENCES t)");
    SinkRun sink = db.upsertSink();
    IntStream.range(0, 1000).forEach(id -> sink.add(id, "{'next':" + Math.min(id + 1, 999) + "}"));

    assertThat(sink.flush().deadLetters()).isEmpty();
    assertThat(db.rows("SELECT count(next) FROM t")).containsExactly("1000");
    assertThat(sink.metric("batches-written")).isLessThan(200);
  }

  @Test
  void compositeKeysOfOtherTypesAndKeysToUniqueColumnsAreLookedUp() {
    db.execute(
        """
        CREATE TABLE p (id int PRIMARY KEY, a numeric, b uuid, day date, UNIQUE (a, b, day)) ;
        CREATE TABLE t (id int PRIMARY KEY, "Day" date, x int, y uuid, FOREIGN KEY (y, x, "Day") REFERENCES p (b, a, day))
          PARTITION BY HASH (id);
        CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 1, REMAINDER 0)
        """);
    String uuid = UUID.nameUUIDFromBytes(new byte[0]).toString();
    SinkRun sink = db.upsertSink();
    IntStream.range(0, 200)
        .forEach(id -> sink.add(id, "{'x':" + id + ",'y':'" + uuid + "','Day':'2024-03-01'}"));
    sink.put().committable();
    sink.topic("p");
    IntStream.range(0, 200)
        .forEach(id -> sink.add(id, "{'a':" + id + ",'b':'" + uuid + "','day':'2024-03-01'}"));
    sink.flush();
    IntStream.range(0, 200).forEach(id -> sink.add(id, null));
    sink.put().committable();
    sink.topic("t");
    IntStream.range(0, 200).forEach(id -> sink.add(id, null));

    assertThat(sink.flush().deadLetters()).isEmpty();
    assertThat(db.rows("SELECT id FROM p")).isEmpty();
    assertThat(sink.metric("batches-written")).as("no change is tried on its own").isLessThan(10);
  }

  @Test
  void userWhoMayNotReadTheParentStillWaitsForIt() {
    db.execute(PARENT_AND_CHILD);
    String[] login = db.newWriter("kid");
    db.execute("GRANT ALL ON t TO kid; INSERT INTO p VALUES (8)");
    SinkRun sink = db.upsertSink(login).add(1, "{'p_id':7}").add(2, "{'p_id':8}");
    Await.until(
        "the second row", () -> sink.put().committable() == 0 && !db.rows("TABLE t").isEmpty());

    db.execute("INSERT INTO p VALUES (7)");

    assertThat(sink.flush().deadLetters()).isEmpty();
    assertThat(db.rows("TABLE t ORDER BY id")).containsExactly("1|7", "2|8");
  }

  @Test
  void keyThatTheSessionDoesNotEnforceHoldsNothingBack() {
    db.execute(PARENT_AND_CHILD + "; ALTER TABLE t DISABLE TRIGGER ALL");

    db.upsertSink().add(1, "{'p_id':7}").flush();

    assertThat(db.rows("TABLE t")).containsExactly("1|7");
  }

  @Test
  void waitingChangesAreCountedAndSurviveAnAddedColumn() {
    db.execute(PARENT_AND_CHILD);
    SinkRun sink =
        db.upsertSink("auto.evolve=true").add(1, "{'p_id':7}").add(2, "{'p_id':null,'v':'new'}");
    Await.until(
        "the count",
        () ->
            sink.put().committable() == 0
                && sink.tableMetrics("public.t", "rows-written", "waiting-changes")
                    .equals(List.of(1L, 1L)));

    sink.add(3, "{'p_id':7,'w':'newer'}").topic("p").add(7, "{}").flush();

    assertThat(db.rows("TABLE t ORDER BY id"))
        .containsExactly("1|7|null|null", "2|null|new|null", "3|7|null|newer");
  }

  @Test
  void orphanFailsATaskThatToleratesNoErrorsAndKeepsItsOffset() {
    db.execute(PARENT_AND_CHILD);
    SinkRun sink = db.intolerantSink("insert.mode=upsert", "foreign.key.wait.ms=0");

    assertThatThrownBy(sink.add(1, "{'p_id':null}").add(2, "{'p_id':7}")::flush)
        .hasMessageContaining("t-0@1")
        .hasMessageContaining("t_p_id_fkey");
    assertThat(sink.committable()).isEqualTo(1);
  }

  @Test
  void storedWaitingOffsetsAreReadAgainUntilTheOffsetsAreAltered() throws IOException {
    db.execute(PARENT_AND_CHILD);
    try (InputStream fixture = getClass().getResourceAsStream("offsets-format-3.sql")) {
      db.execute(new String(fixture.readAllBytes(), UTF_8));
    }
    SinkRun sink = db.upsertSink("name=waits");
    assertThat(sink.start()).isEqualTo(2049);
    sink.seek(2049);
    IntStream.range(2049, 2060)
        .forEach(offset -> sink.add(offset, "{'p_id':" + (offset == 2057 ? 7 : null) + "}"));
    Await.until("the rows", () -> sink.put().committable() == 2057);
    assertThat(db.rows("SELECT id FROM t ORDER BY id")).containsExactly("2049", "2051", "2059");
    assertThat(db.rows("SELECT first_offset, bitmap FROM tenon_offsets_waiting"))
        .containsExactly("2048|0002");
    db.closePlugins();

    new JdbcTableSinkConnector()
        .alterOffsets(db.options("name=waits"), Map.of(new TopicPartition("t", 0), 3000L));

    assertThat(db.upsertSink("name=waits").start()).isEqualTo(3000);
  }

  @Test
  void submissionGivesTheStatementsForTheTableOfWaitingOffsets() {
    db.execute(PARENT_AND_CHILD);
    db.upsertSink();
    String[] login = db.newUser("waiter", "topics=t");
    db.execute("GRANT ALL ON t, tenon_offsets TO waiter");

    String problem = db.problems(login).get("offsets.table");
    db.execute(problem.substring(problem.indexOf("CREATE TABLE \"public\""), problem.length() - 1));

    assertThat(db.problems(login)).isEmpty();
  }
}
