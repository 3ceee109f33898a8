package io.tenon.connect.jdbc.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** PostgreSQL's tables on which ON CONFLICT or MERGE is refused, or misses rows. */
class SinkConflictsTest {
  private static final String IGNORE = "on.duplicate=ignore";

  /** Stands in for TimescaleDB, which refuses MERGE on a hypertable that may be compressed. */
  private static final String REFUSE_MERGE =
      "; CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN IF current_query()"
          + " LIKE 'MERGE%' THEN RAISE SQLSTATE '0A000'; END IF; RETURN NULL; END$$; CREATE TRIGGER"
          + " refuse BEFORE INSERT ON t EXECUTE FUNCTION refuse()";

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE TABLE t (id int UNIQUE DEFERRABLE, v text)",
        "CREATE TABLE t (id int PRIMARY KEY DEFERRABLE INITIALLY DEFERRED, v text)",
        "CREATE TABLE t (id int, v text, EXCLUDE (id WITH =) INITIALLY DEFERRED)",
        "CREATE TABLE t (id int UNIQUE INITIALLY DEFERRED, v text) PARTITION BY HASH (id); CREATE"
            + " TABLE p PARTITION OF t FOR VALUES WITH (MODULUS 1, REMAINDER 0)",
        "CREATE TABLE b (id int UNIQUE INITIALLY DEFERRED, v text); CREATE VIEW t AS TABLE b",
        "CREATE TABLE t (id int UNIQUE, v text); CREATE TABLE log (id int); CREATE RULE r AS ON"
            + " INSERT TO t DO ALSO INSERT INTO log VALUES (NEW.id)"
      })
  void duplicatesAreSkippedWhereOnConflictIsRefused(String definition) {
    db.execute(definition + "; INSERT INTO t VALUES (7, 'stored')");
    assertThat(db.problems("topics=t", IGNORE)).isEmpty();
    SinkRun sink = db.intolerantSink(IGNORE);
    IntStream.range(0, 140).forEach(id -> sink.add(null, "{'id':" + id + ",'v':'first'}"));
    sink.add(null, "{'id':100,'v':'second'}").flush();
    assertThat(db.rows("SELECT v, count(*) FROM t GROUP BY v ORDER BY v"))
        .containsExactly("first|139", "stored|1");
  }

  @Test
  void otherFaultsBesideADeferrableConstraintAreStillBadRecords() {
    db.execute(
        "CREATE TABLE t (id int UNIQUE DEFERRABLE, v int CHECK (v > 0)); CREATE TABLE seen (v int"
            + " UNIQUE); CREATE RULE r AS ON INSERT TO t DO ALSO INSERT INTO seen VALUES (NEW.v)");
    SinkRun sink =
        db.sink(IGNORE)
            .add(null, "{'id':1,'v':1}")
            .add(null, "{'id':1,'v':2}")
            .add(null, "{'id':2,'v':0}")
            .add(null, "{'id':3,'v':1}")
            .add(null, "{'id':4,'v':4}")
            .flush();
    assertThat(db.rows("TABLE t ORDER BY id")).containsExactly("1|1", "4|4");
    assertThat(sink.deadLetters())
        .satisfiesExactly(
            message -> assertThat(message).contains("23514"),
            message -> assertThat(message).contains("seen_v_key"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "; CREATE TABLE _hyper_1_1_chunk () INHERITS (t)",
        "; CREATE TABLE child () INHERITS (t); INSERT INTO t VALUES ('k0', 0)"
      })
  void largeUpsertIsNoMergeWhereTheTablesSizeSaysNothing(String children) {
    db.execute("CREATE TABLE t (id text PRIMARY KEY, v int)" + children + REFUSE_MERGE);
    upsert(200);
    assertThat(db.rows("SELECT count(*), sum(v) FROM t")).containsExactly("200|200");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 200})
  void upsertFindsItsRowInAChildTableInABatchOfAnySize(int rows) {
    db.execute(
        "CREATE TABLE t (id text PRIMARY KEY, v int); CREATE TABLE child () INHERITS (t); INSERT"
            + " INTO child VALUES ('k0', 0)");
    upsert(rows);
    assertThat(db.rows("SELECT count(*), sum(v) FROM t")).containsExactly(rows + "|" + rows);
    assertThat(db.rows("TABLE child")).containsExactly("k0|1");
  }

  @Test
  void upsertIntoATableWithARuleIsRefusedAtSubmission() {
    db.execute(
        "CREATE TABLE t (id text PRIMARY KEY, v int); CREATE RULE tell AS ON UPDATE TO t DO ALSO"
            + " NOTIFY t");
    assertThat(db.problems("topics=t", "insert.mode=upsert").get("insert.mode"))
        .contains("has the rule tell");
    assertThatThrownBy(() -> upsert(1))
        .as("a sink that was not validated fails at once, and does not wait as for an outage")
        .hasMessageContaining("0A000");
  }

  private void upsert(int rows) {
    SinkRun sink = db.intolerantSink("insert.mode=upsert");
    IntStream.range(0, rows).forEach(id -> sink.add("{'id':'k" + id + "'}", "{'v':1}"));
    sink.flush();
  }
}
