package io.tenon.connect.jdbc.dialect.postgres.session;

import io.tenon.connect.jdbc.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.postgresql.PGConnection;

/**
 * The settings that every session needs. Behind a transaction pooler, a session is shared with
 * other clients. There each transaction applies the settings locally, and no prepared statement or
 * temporary table is kept.
 */
public final class SessionSettings {
  private SessionSettings() {}

  /**
   * Detects a pooler by the process ID: a pooler reports an invented one to the driver at login.
   */
  public static void setUp(Connection connection, ZoneId zone, Duration timeout)
      throws SQLException {
    PGConnection driver = connection.unwrap(PGConnection.class);
    if (Queries.queryOne(connection, "SELECT pg_backend_pid()", row -> row.getInt(1))
        != driver.getBackendPID()) {
      driver.setPrepareThreshold(0);
    } else {
      Queries.execute(connection, statements(zone, timeout, false));
    }
  }

  /**
   * A connection with server-side prepared statements turned off counts as pooled, even if the user
   * turned them off.
   */
  public static boolean isPooled(Connection connection) throws SQLException {
    return connection.unwrap(PGConnection.class).getPrepareThreshold() == 0;
  }

  public static void beginTransaction(Connection connection, ZoneId zone, Duration timeout)
      throws SQLException {
    if (isPooled(connection)) {
      Queries.execute(connection, statements(zone, timeout, true));
    }
  }

  /** The idle timeout releases the locks of a transaction whose client has been disconnected. */
  private static String statements(ZoneId zone, Duration timeout, boolean local) {
    String set = local ? "SET LOCAL " : "SET ";
    // PostgreSQL reads the zone name +02:00 as west of Greenwich, so an offset is given as an
    // interval.
    String timeZone =
        zone.normalized() instanceof ZoneOffset offset && offset.getTotalSeconds() != 0
            ? "INTERVAL " + PostgresQuoting.literal(offset.getTotalSeconds() + " seconds")
            : PostgresQuoting.literal(
                zone.normalized().equals(ZoneOffset.UTC) ? "UTC" : zone.getId());
    return String.join(
        ";",
        set + "TIME ZONE " + timeZone,
        set + "statement_timeout = " + timeout.toMillis(),
        set + "idle_in_transaction_session_timeout = " + timeout.toMillis(),
        OrphanedSessions.markerLockSql(timeout, local),
        set + "bytea_output = hex",
        set + "jit = off",
        // Enough memory to join one batch to its table without spilling to disk.
        "SELECT set_config('work_mem', '32MB', "
            + local
            + ") WHERE pg_size_bytes(current_setting('work_mem')) < 32 << 20",
        // Offsets are committed to Kafka once the database confirms a commit, so that commit must
        // be durable.
        "SELECT set_config('synchronous_commit', 'on', "
            + local
            + ") WHERE current_setting('synchronous_commit') = 'off'");
  }
}
