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
 * Finds out what became of a commit. A crash or a failover can give a lost transaction's number to
 * another, so a number counts only within the server's lifetime in which it was given.
 */
public final class CommitStatus {
  // A crash of one server process keeps the start time, and resets the statistics.
  private static final String LIFETIME =
      "concat(pg_postmaster_start_time(), pg_stat_get_bgwriter_stat_reset_time())";

  private @Nullable PGConnection session;
  private String lifetime = "";

  public SinkStatements.CommitCheck commitCheck(Connection connection) throws SQLException {
    // A session lies within one lifetime, and statistics can be slow to read.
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
