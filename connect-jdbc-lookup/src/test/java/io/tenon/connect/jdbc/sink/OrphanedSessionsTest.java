package io.tenon.connect.jdbc.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.localstack.fixture.CapturedLog;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.FaultProxy;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.postgresql.PGConnection;

/** Which sessions of PostgreSQL a sink terminates, and which it leaves alone. */
class OrphanedSessionsTest {
  private static final String COPYING_FOR_600_MS =
      "SELECT pid FROM pg_stat_activity WHERE datname = current_database()"
          + " AND state = 'active' AND wait_event_type = 'Client' AND query LIKE 'COPY %'"
          + " AND query_start < clock_timestamp() - interval '600 ms'";

  /** The advisory lock of a sink's session whose timeout is 300 ms. */
  private static final String MARK_AS_SINK = "SELECT pg_advisory_lock_shared(1413828175, 300)";

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @BeforeEach
  void createTable() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v text)");
  }

  @Test
  void onlyASinkSessionPastItsOwnTimeoutIsTerminated() throws SQLException {
    FaultProxy proxy = db.closeLater(new FaultProxy(TestDatabase.SERVER.port()));
    proxy.silenceAt("stranded");
    SinkRun patient =
        db.upsertSink("insert.mode=insert", "connection.url=" + db.client().url(proxy.port()));
    for (int id = 1; id <= 1000; id++) {
      patient.add(id, "{'id':" + id + ",'v':'stranded'}");
    }
    patient.put();
    try (Connection stranger = db.client().connect();
        Connection orphan = db.client().connect();
        CapturedLog log = new CapturedLog()) {
      Queries.execute(orphan, MARK_AS_SINK);
      startCopy(stranger);
      String orphanPid = startCopy(orphan);
      Await.until("three stalled copies", () -> db.rows(COPYING_FOR_600_MS).size() == 3);

      db.upsertSink("query.timeout.ms=300").add(0, "{}").flush();

      // The sink logs each session that it terminates before it writes its row.
      assertThat(log.text().lines().filter(line -> line.contains("Terminated PostgreSQL's")))
          .isNotEmpty()
          .allMatch(line -> line.contains("process " + orphanPid + ","));
      Await.until("the orphan to end", () -> !db.rows(COPYING_FOR_600_MS).contains(orphanPid));
      assertThat(db.rows(COPYING_FOR_600_MS)).hasSize(2);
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

  /** Starts a COPY that sends no rows, and returns the ID of its server process. */
  private static String startCopy(Connection connection) throws SQLException {
    PGConnection driver = connection.unwrap(PGConnection.class);
    driver.getCopyAPI().copyIn("COPY t FROM STDIN");
    return Integer.toString(driver.getBackendPID());
  }
}
