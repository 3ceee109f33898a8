package io.tenon.connect.jdbc.dialect.postgres.session;

import io.tenon.connect.core.time.Clock;
import io.tenon.connect.jdbc.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Terminates sessions whose client was disconnected in the middle of a request, such as a COPY.
 * PostgreSQL applies neither the statement timeout nor the idle timeout to such a session, so it
 * would keep its locks.
 *
 * <p>Each of Tenon's sessions holds a shared advisory lock whose second key is that session's
 * timeout. So no other program's session is terminated, and no session is terminated before its own
 * timeout.
 */
public final class OrphanedSessions {
  private static final Logger LOG = LoggerFactory.getLogger(OrphanedSessions.class);

  /**
   * The advisory lock's first key, "TENO" in ASCII. It must not change, because workers of other
   * releases look for it too.
   */
  static final int KEY = 0x54454E4F;

  private static final String TERMINATE =
      """
      SELECT pid, pg_terminate_backend(pid) FROM pg_stat_activity JOIN pg_locks USING (pid)
      WHERE locktype = 'advisory' AND classid::int8 = ? AND objsubid = 2
        AND datname = current_database() AND usename = session_user
        AND state = 'active' AND wait_event_type = 'Client'
        AND query_start < clock_timestamp() - objid::int8 * interval '1 millisecond'
      """;

  private final Duration interval;
  private final Clock clock;
  private final AtomicLong due;

  public OrphanedSessions(Duration interval, Clock clock) {
    this.interval = interval;
    this.clock = clock;
    this.due = new AtomicLong(clock.nanoTime());
  }

  /**
   * The statement that takes the advisory lock for the session or, if {@code local}, for the
   * transaction.
   */
  static String markerLockSql(Duration timeout, boolean local) {
    String function = local ? "pg_advisory_xact_lock_shared" : "pg_advisory_lock_shared";
    return "SELECT " + function + "(" + KEY + ", " + timeout.toMillis() + ")";
  }

  /**
   * Checks at most once in each interval. Call it first in a transaction, because it may roll back.
   */
  public void terminateIfDue(Connection connection) throws SQLException {
    long now = clock.nanoTime();
    long next = due.get();
    if (now - next < 0 || !due.compareAndSet(next, now + interval.toNanos())) {
      return;
    }
    try {
      for (int pid : Queries.query(connection, TERMINATE, row -> row.getInt(1), KEY)) {
        LOG.warn(
            "Terminated PostgreSQL's process {}, whose client stopped responding in a request",
            pid);
      }
    } catch (SQLException e) {
      PostgresErrorClassifier.INSTANCE.rethrowIfOutage(e);
      // Some administrators revoke these views or this function. Writing works without them.
      LOG.debug("Cannot terminate orphaned sessions", e);
      connection.rollback();
    }
  }
}
