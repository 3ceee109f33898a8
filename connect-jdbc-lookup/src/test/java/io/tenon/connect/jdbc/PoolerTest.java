package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.database.Postgres;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Behind PgBouncer, the sink shares its sessions with strangers. */
@Tag("installed-servers")
class PoolerTest {
  @RegisterExtension final TestDatabase db = new TestDatabase(Engine.PGBOUNCER);

  @Test
  void batchIsOneStatementAndLeavesNothingInTheSession() {
    db.execute(
        """
        CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (499); CREATE TABLE statements (timeout text);
        CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS
          $$BEGIN INSERT INTO statements VALUES (current_setting('statement_timeout')); RETURN NULL; END$$;
        CREATE TRIGGER note AFTER INSERT ON t EXECUTE FUNCTION note()
        """);
    SinkRun sink = db.upsertSink("query.timeout.ms=7000");

    for (int round = 0; round < 8; round++) {
      IntStream.range(0, 500).forEach(id -> sink.add(id, "{'v':'x'}"));
      sink.flush();
    }

    assertThat(db.rows("SELECT count(v) FROM t")).containsExactly("500");
    assertThat(db.rows("TABLE statements")).hasSize(8).containsOnly("7s");
    try (Database stranger =
        new Database(
            "tests",
            Engine.PGBOUNCER.port(),
            db.client()::url,
            "?prepareThreshold=0",
            Postgres.USER,
            "SELECT 1")) {
      for (int session = 0; session < 6; session++) {
        assertThat(
                stranger.rows(
                    "SELECT current_setting('statement_timeout'), pg_my_temp_schema(), count(*)"
                        + " FROM pg_prepared_statements"))
            .containsExactly("0|0|0");
      }
    }
  }
}
