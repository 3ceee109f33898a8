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
 * Ends the sessions whose client was cut off in the middle of a request, such as a COPY. PostgreSQL
 * applies neither the statement's time-out nor the idle one to them, so they would keep their
 * locks.
 *
 * <p>Each of our sessions holds a shared advisory lock whose second key is its time-out. So no
 * other program's session is ended, and none before its own time is up.
 */
public final class OrphanedSessions {
  private static final Logger LOG = LoggerFactory.getLogger(OrphanedSessions.class);

  /** "TENO" in ASCII. Workers of other releases look for it too. */
  private static final int KEY = 0x54454E4F;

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

  /** The statement that marks a session, or only its transaction. */
  static String markerLockSql(Duration timeout, boolean local) {
    String function = local ? "pg_advisory_xact_lock_shared" : "pg_advisory_lock_shared";
    return "SELECT " + function + "(" + KEY + ", " + timeout.toMillis() + ")";
  }

  /** Looks at most once in an interval. It must come first in its transaction. */
  public void terminateIfDue(Connection connection) throws SQLException {
    long now = clock.nanoTime();
    long next = due.get();
    if (now - next < 0 || !due.compareAndSet(next, now + interval.toNanos())) {
      return;
    }
    try {
      for (int pid : Queries.query(connection, TERMINATE, row -> row.getInt(1), KEY)) {
        LOG.warn("Ended PostgreSQL's process {}, whose client went silent in a request", pid);
      }
    } catch (SQLException e) {
      PostgresErrorClassifier.INSTANCE.rethrowIfOutage(e);
      // Some sites revoke these views or this function, and writing needs neither.
      LOG.debug("Cannot terminate orphaned sessions", e);
      connection.rollback();
    }
  }
}
