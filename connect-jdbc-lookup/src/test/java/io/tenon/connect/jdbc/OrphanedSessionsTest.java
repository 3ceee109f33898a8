package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.FaultProxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.postgresql.PGConnection;

/** Which sessions of PostgreSQL a sink leaves alone. ServerContractTest has one that it ends. */
class OrphanedSessionsTest {
  private static final String COPYING =
      "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
          + " AND state = 'active' AND query LIKE 'COPY %'";

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @BeforeEach
  void createTable() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v text)");
  }

  @Test
  void strangerAndASinkWithTimeLeftAreLeftAlone() throws SQLException {
    FaultProxy proxy = db.closeLater(new FaultProxy(TestDatabase.SERVER.port()));
    proxy.silenceAt("stranded");
    SinkRun patient =
        db.upsertSink("insert.mode=insert", "connection.url=" + db.client().url(proxy.port()));
    for (int id = 1; id <= 1000; id++) {
      patient.add(id, "{'id':" + id + ",'v':'stranded'}");
    }
    patient.put();
    try (Connection stranger = db.client().connect()) {
      stranger.unwrap(PGConnection.class).getCopyAPI().copyIn("COPY t FROM STDIN");
      Await.until("both copies", () -> db.client().number(COPYING) == 2);
      Await.pause(Duration.ofMillis(600));

      db.upsertSink("query.timeout.ms=300").add(0, "{}").flush();

      Await.pause(Duration.ofMillis(100));
      assertThat(db.client().number(COPYING)).isEqualTo(2);
    }
    proxy.cut();
    patient.flush();
  }

  @Test
  void userWhoMayNotSeeSessionsStillWrites() {
    String[] login = db.newWriter("restricted_writer");
    db.execute(
        "GRANT ALL ON t TO restricted_writer; REVOKE SELECT ON pg_stat_activity FROM PUBLIC");
    try {
      db.upsertSink(login).add(1, "{}").flush();
    } finally {
      // The catalog outlives this test.
      db.execute("GRANT SELECT ON pg_stat_activity TO PUBLIC");
    }

    assertThat(db.rows("SELECT id FROM t")).containsExactly("1");
  }
}
