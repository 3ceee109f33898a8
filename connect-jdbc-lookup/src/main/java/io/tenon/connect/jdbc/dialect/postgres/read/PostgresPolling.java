package io.tenon.connect.jdbc.dialect.postgres.read;

import io.tenon.connect.core.time.Clock;
import io.tenon.connect.jdbc.dialect.CursorHazard;
import io.tenon.connect.jdbc.dialect.CursorOrigin;
import io.tenon.connect.jdbc.dialect.OpenTransactions;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.ReadableTable;
import io.tenon.connect.jdbc.dialect.postgres.session.SessionSettings;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGStatement;

/**
 * Finds the open transactions of a database. Any open transaction can still write a row with the
 * time at which it began. A transaction that has taken a number from a sequence holds a lock on
 * that sequence until it ends, even if it has written no row.
 */
public record PostgresPolling(ZoneId zone, Duration timeout, Clock clock) implements Polling {
  /**
   * A session reads the clock shortly before it appears as active in {@code pg_stat_activity}. This
   * margin covers that gap.
   */
  private static final Duration VISIBILITY_DELAY = Duration.ofMillis(250);

  // In a query with several statements, every transaction gets the time at which the query began.
  private static final String OLDEST =
      """
      SELECT statement_timestamp(), since, pid, pg_is_in_recovery(),
        CASE WHEN NOT pg_has_role('pg_read_all_stats', 'USAGE') THEN quote_ident(current_user) END
      FROM (SELECT) AS one LEFT JOIN (
        SELECT least(xact_start, CASE WHEN state = 'active' THEN query_start END) AS since, pid
        FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()
          AND backend_type NOT IN ('autovacuum worker', 'walsender')
          AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum)
        ORDER BY 1 LIMIT 1) AS oldest ON since IS NOT NULL
      """;

  // Finds the transactions of sessions whose activity this user cannot see. Every user may see
  // locks, and each transaction holds a lock on its own virtual ID.
  private static final String HIDDEN =
      """
      SELECT virtualtransaction, pid, '{}'::int8[] FROM pg_locks JOIN pg_stat_activity USING (pid)
      WHERE virtualxid = virtualtransaction AND datname = current_database() AND usesysid IS NOT NULL
        AND coalesce(state, 'disabled') = 'disabled' AND pid <> pg_backend_pid()
      """;

  private static final String WRITERS =
      """
      SELECT virtualtransaction, max(pid), array_agg(relation::int8) FROM pg_locks
      WHERE locktype = 'relation' AND mode = 'RowExclusiveLock'
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
        AND (pid IS NULL OR pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum UNION SELECT pid FROM pg_stat_progress_analyze))
      GROUP BY 1
      """;

  // A prepared transaction has no session, and does not show when it began.
  private static final String PREPARED =
      """
      SELECT transaction::text, NULL::int, '{}'::int8[] FROM pg_prepared_xacts WHERE database = current_database()
      """;

  // The driver sets the session's time zone, which hides the server's. So this reads the zone that
  // is set for the database, or else the log's zone, which initdb makes the same as the server's.
  private static final String ZONE =
      """
      SELECT coalesce((SELECT split_part(setting, '=', 2) FROM pg_db_role_setting, unnest(setconfig) AS setting
          WHERE setrole = 0 AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
            AND setting ILIKE 'timezone=%' ORDER BY setdatabase DESC LIMIT 1),
        current_setting('log_timezone'))
      """;

  @Override
  public void begin(Connection connection) throws SQLException {
    SessionSettings.beginTransaction(connection, zone, timeout);
  }

  @Override
  public PreparedStatement prepare(Connection connection, String sql) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    statement.unwrap(PGStatement.class).setPrepareThreshold(0);
    return statement;
  }

  /**
   * Prepared transactions are read last, so that a transaction that is prepared between the queries
   * is still seen.
   */
  @Override
  public OpenTransactions openTransactions(Connection connection, Cursor cursor)
      throws SQLException {
    OpenTransactions times = Queries.queryOne(connection, OLDEST, row -> oldest(row, cursor));
    if (cursor == Cursor.ID) {
      return new OpenTransactions(
          times.serverTime(),
          times.serverTime(),
          null,
          writers(connection, WRITERS),
          times.hazards());
    }
    List<OpenTransactions.Writer> writers = new ArrayList<>(writers(connection, HIDDEN));
    writers.addAll(writers(connection, PREPARED));
    return new OpenTransactions(
        times.serverTime(),
        times.completeBefore(),
        times.oldestSession(),
        writers,
        times.hazards());
  }

  @Override
  public Optional<ServerZone> serverZone(Connection connection) throws SQLException {
    String name = Queries.queryOne(connection, ZONE, row -> row.getString(1));
    Instant now = clock.instant();
    return Optional.of(
        new ServerZone(
            name,
            ZoneId.getAvailableZoneIds().stream()
                .filter(name::equalsIgnoreCase)
                .flatMap(
                    id ->
                        Stream.of(now, now.plus(ServerZone.HALF_A_YEAR))
                            .map(ZoneId.of(id).getRules()::getOffset))
                .toList()));
  }

  /** A table's unique keys do not cover the rows of tables that inherit from it. */
  @Override
  public boolean enforcesKeys(Connection connection, ReadableTable table) throws SQLException {
    return Queries.query(
            connection,
            "SELECT 1 FROM pg_class WHERE oid = to_regclass(?) AND relkind = 'r' AND"
                + " relhassubclass",
            row -> true,
            table.source())
        .isEmpty();
  }

  @Override
  public CursorOrigin origin(Connection connection, CursorColumn cursor) throws SQLException {
    return PostgresCursorOrigin.of(connection, this, cursor);
  }

  private static OpenTransactions oldest(ResultSet row, Cursor cursor) throws SQLException {
    List<CursorHazard> hazards = new ArrayList<>();
    if (row.getBoolean(4)) {
      hazards.add(
          new CursorHazard(
              CursorHazard.Kind.REPLICA,
              "the server is a standby, which does not see the open transactions of its primary;"
                  + " connect to the primary"));
    }
    if (cursor != Cursor.ID && row.getString(5) != null) {
      hazards.add(
          new CursorHazard(
              CursorHazard.Kind.UNMONITORED,
              "the user cannot see when the transactions of other users began; run GRANT"
                  + " pg_read_all_stats TO "
                  + row.getString(5)));
    }
    Instant serverTime = row.getObject(1, OffsetDateTime.class).toInstant();
    Instant seen = serverTime.minus(VISIBILITY_DELAY);
    OffsetDateTime since = row.getObject(2, OffsetDateTime.class);
    return since == null || since.toInstant().isAfter(seen)
        ? new OpenTransactions(serverTime, seen, null, List.of(), hazards)
        : new OpenTransactions(
            serverTime, since.toInstant(), session(row.getString(3)), List.of(), hazards);
  }

  private static List<OpenTransactions.Writer> writers(Connection connection, String query)
      throws SQLException {
    return Queries.query(
        connection,
        query,
        row ->
            new OpenTransactions.Writer(
                row.getString(1),
                session(row.getString(2)),
                Set.copyOf(List.of((Long[]) row.getArray(3).getArray())),
                row.getString(2) == null));
  }

  private static String session(@Nullable String pid) {
    return pid == null ? "a prepared transaction" : "process " + pid;
  }
}
