package io.tenon.connect.jdbc.dialect.postgres.session;

import io.tenon.connect.core.progress.Blocker;
import io.tenon.connect.core.progress.WaitReason;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.SessionInspector;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/**
 * Every user may see locks, the user and application of each session, and all about the user's own
 * sessions.
 */
public final class PostgresSessionInspector implements SessionInspector {
  private static final String STATE =
      """
      SELECT state, wait_event_type || ' ' || wait_event FROM pg_stat_activity
      WHERE pid = ? AND usename = session_user
      """;

  // A pooler invents the process ID that the driver knows, and its sessions do not always take
  // their
  // client's application name. So the session is taken to be a blocked one of this user that holds
  // or
  // wants a lock on the table. Those that have the advisory lock of Tenon's transactions come
  // first,
  // and only they count if no table is known.
  private static final String BLOCKED_BEHIND_POOLER =
      """
      SELECT a.pid FROM pg_stat_activity a, LATERAL (SELECT EXISTS (SELECT FROM pg_locks l
        WHERE l.pid = a.pid AND l.locktype = 'advisory' AND l.classid::int8 = ?) AS marked) m
      WHERE a.datname = current_database() AND a.usename = session_user AND a.wait_event_type = 'Lock'
        AND ((?::text IS NULL AND m.marked) OR EXISTS (
          SELECT FROM pg_locks l JOIN pg_class c ON c.oid = l.relation JOIN pg_namespace n ON n.oid = c.relnamespace
          WHERE l.pid = a.pid AND ?::text IN (format('%I.%I', n.nspname, c.relname), c.relname::text)))
      ORDER BY m.marked DESC, a.query_start LIMIT 1
      """;

  // The blockers of blockers are included, since a queued ALTER TABLE is seldom the one to end.
  // Those that wait for nobody come first. A prepared transaction has the process ID 0.
  private static final String BLOCKERS =
      """
      WITH RECURSIVE blockers (pid) AS (
        SELECT unnest(pg_blocking_pids(?::int)) UNION SELECT unnest(pg_blocking_pids(pid)) FROM blockers)
      SELECT b.pid, a.usename, a.application_name, a.state, (pg_blocking_pids(b.pid))[1] AS behind
      FROM blockers b LEFT JOIN pg_stat_activity a USING (pid)
      WHERE b.pid <> ?::int ORDER BY behind NULLS FIRST, b.pid
      """;

  // The table may not be the one that is written, if a trigger or a foreign key has led to it. A
  // session that waits for a row usually holds a lock of the type "tuple" meanwhile.
  private static final String LOCK =
      """
      SELECT CASE WHEN l.locktype IN ('tuple', 'transactionid') THEN 'a row lock' ELSE 'a lock' END
        || coalesce(' on ' || quote_ident(n.nspname) || '.' || quote_ident(c.relname), '')
      FROM pg_locks l LEFT JOIN pg_class c ON c.oid = l.relation LEFT JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE l.pid = ?::int AND (NOT l.granted OR l.locktype = 'tuple') ORDER BY c.oid NULLS LAST LIMIT 1
      """;

  @Override
  public long idOf(Connection busy) throws SQLException {
    return busy.unwrap(PGConnection.class).getBackendPID();
  }

  @Override
  public WaitReason explainWait(Connection connection, long session, @Nullable String table)
      throws SQLException {
    Optional<WaitReason> lock = lockOf(connection, session);
    if (lock.isPresent()) {
      return lock.get();
    }
    List<WaitReason> state = Queries.query(connection, STATE, row -> state(row, session), session);
    if (!state.isEmpty()) {
      return state.get(0);
    }
    if (!SessionSettings.isPooled(connection)) {
      return WaitReason.unknown("the server answers, but no longer has the task's session");
    }
    for (long blocked :
        Queries.query(
            connection,
            BLOCKED_BEHIND_POOLER,
            row -> row.getLong(1),
            OrphanedSessions.KEY,
            table,
            table)) {
      lock = lockOf(connection, blocked);
    }
    return lock.orElse(
        WaitReason.slowStatement("the server answers, and shows no wait for a lock"));
  }

  private static Optional<WaitReason> lockOf(Connection connection, long session)
      throws SQLException {
    List<Blocker> blockers =
        Queries.query(connection, BLOCKERS, PostgresSessionInspector::blocker, session, session);
    return blockers.isEmpty()
        ? Optional.empty()
        : Queries.query(connection, LOCK, row -> row.getString(1), session).stream()
            .findFirst()
            .map(lock -> WaitReason.lock(lock, blockers));
  }

  private static Blocker blocker(ResultSet row) throws SQLException {
    String behind = row.getString("behind");
    return new Blocker(
        nameOf(row.getLong("pid")),
        row.getString("usename"),
        row.getString("application_name"),
        behind == null ? row.getString("state") : "waiting for " + nameOf(Long.parseLong(behind)));
  }

  private static WaitReason state(ResultSet row, long session) throws SQLException {
    String state = String.valueOf(row.getString(1));
    String event = row.getString(2);
    if (state.startsWith("idle")) {
      return WaitReason.unknown(
          "the task's " + nameOf(session) + " is " + state + ", so the network may be at fault");
    }
    return WaitReason.slowStatement(
        "the task's "
            + nameOf(session)
            + (event == null ? " is working" : " has the wait event " + event));
  }

  private static String nameOf(long pid) {
    return pid == 0 ? "a prepared transaction" : "process " + pid;
  }
}
