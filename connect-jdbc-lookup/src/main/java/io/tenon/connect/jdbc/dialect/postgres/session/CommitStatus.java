package io.tenon.connect.jdbc.dialect.postgres.session;

import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.store.CommitInDoubtException;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.SinkStatements;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/**
 * Finds out whether a transaction committed after its connection was lost. After a crash or a
 * failover the server can reuse a lost transaction's ID. So the status of an ID is trusted only
 * during the server lifetime in which the ID was assigned.
 */
public final class CommitStatus {
  // A crash of one backend process keeps the server's start time, but resets the statistics.
  private static final String LIFETIME =
      "concat(pg_postmaster_start_time(), pg_stat_get_bgwriter_stat_reset_time())";

  private @Nullable PGConnection session;
  private String lifetime = "";

  public SinkStatements.CommitCheck commitCheck(Connection connection) throws SQLException {
    // The lifetime is read once for each session: a session cannot outlive it, and statistics can
    // be slow to read.
    PGConnection current = connection.unwrap(PGConnection.class);
    if (!current.equals(session)) {
      lifetime = Queries.queryOne(connection, "SELECT " + LIFETIME, row -> row.getString(1));
      session = current;
    }
    String began = lifetime;
    long number = Queries.queryOne(connection, "SELECT txid_current()", row -> row.getLong(1));
    return later -> outcome(later, began, number);
  }

  private static CommitInDoubtException.Outcome outcome(
      Connection connection, String lifetime, long number) throws SQLException {
    String query = "SELECT concat(CASE WHEN " + LIFETIME + " = ? THEN txid_status(?) END)";
    return switch (Queries.queryOne(connection, query, row -> row.getString(1), lifetime, number)) {
      case "committed" -> CommitInDoubtException.Outcome.COMMITTED;
      case "aborted" -> CommitInDoubtException.Outcome.ROLLED_BACK;
      case "in progress" ->
          throw new OutageException("the transaction of a lost connection has not ended yet", null);
      default -> CommitInDoubtException.Outcome.UNKNOWN;
    };
  }
}
