package io.tenon.connect.jdbc.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Upserts and deletes through PostgreSQL's updatable views. */
class SinkViewsTest {
  private static final String BASE =
      "CREATE TABLE base (dropped int, v text, code int PRIMARY KEY, kept text DEFAULT 'k');"
          + " ALTER TABLE base DROP dropped; INSERT INTO base VALUES ('old', 1, 'mine');";

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE VIEW t AS SELECT code AS id, v FROM base",
        "CREATE VIEW t AS SELECT upper(v) AS \"{\", v, code AS id FROM base"
            + " WHERE code NOT IN (SELECT -code FROM base) ORDER BY kept",
        "CREATE VIEW b AS SELECT v, code AS c FROM base; CREATE VIEW t AS SELECT c AS id, v FROM b",
        "CREATE VIEW t AS SELECT code AS id, v FROM base WHERE v <> 'old'"
      })
  void viewHasTheKeyOfItsTable(String view) {
    db.execute(BASE + view);
    assertThat(db.problems("topics=t", "insert.mode=upsert")).isEmpty();

    assertChangesAreApplied(db.upsertSink());
  }

  @Test
  void viewWithTriggersIsUpsertedByAKeyOfItsTables() {
    db.execute(
        BASE
            + """
            CREATE VIEW t AS SELECT code AS id, v, one FROM base, (SELECT 1 AS one) o;
            CREATE FUNCTION store() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
              IF TG_OP = 'INSERT' THEN INSERT INTO base VALUES (NEW.v, NEW.id);
              ELSIF TG_OP = 'UPDATE' THEN UPDATE base SET v = NEW.v WHERE code = OLD.id;
              ELSE DELETE FROM base WHERE code = OLD.id; END IF;
              RETURN coalesce(NEW, OLD); END $$;
            CREATE TRIGGER store INSTEAD OF INSERT OR UPDATE OR DELETE ON t
              FOR EACH ROW EXECUTE FUNCTION store()
            """);

    assertChangesAreApplied(db.upsertSink("pk.fields=id"));
  }

  @Test
  void ruleGetsTheColumnsThatTheViewComputes() {
    db.execute(
        BASE
            + """
            CREATE VIEW t AS SELECT code AS id, upper(v) AS v FROM base;
            CREATE RULE store AS ON INSERT TO t DO INSTEAD INSERT INTO base VALUES (lower(NEW.v), NEW.id)
            """);

    db.upsertSink("insert.mode=insert", "delete.enabled=false")
        .add(2, "{'id':2,'v':'NEW'}")
        .flush();

    assertThat(db.rows("SELECT v FROM base WHERE code = 2")).containsExactly("new");
  }

  @Test
  void viewThatHidesTheKeyOrCannotBeUpdatedIsRefused() {
    db.execute(
        BASE
            + "CREATE VIEW t AS SELECT v, code + 1 AS id FROM base;"
            + "CREATE VIEW u AS SELECT DISTINCT code AS id, v FROM base");

    for (String view : List.of("t", "u")) {
      assertThat(
              db.problems(
                      "topics=t", "table.name.format=" + view, "insert.mode=upsert", "pk.fields=id")
                  .toString())
          .contains("has no primary key or unique index on exactly (id)");
    }
  }

  private void assertChangesAreApplied(SinkRun sink) {
    sink.add(1, "{'v':'new'}").add(2, "{'v':'a'}").flush();
    IntStream.range(2, 200).forEach(id -> sink.add(id, "{'v':'b'}"));
    sink.flush().add(3, null).flush();

    assertThat(sink.deadLetters()).isEmpty();
    assertThat(db.rows("SELECT v, kept, count(*) FROM base GROUP BY 1, 2 ORDER BY 1"))
        .containsExactly("b|k|197", "new|mine|1");
  }
}
