package io.tenon.connect.jdbc.postgres;

import io.tenon.connect.jdbc.dialect.Activity;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.ReadableTable;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGStatement;

/**
 * Finds the open transactions of a database. Any of them can still write the time at which it
 * began. One that has drawn a number holds a lock on the sequence until it ends, whether or not it
 * has written a row.
 */
record PostgresPolling(ZoneId zone, Duration timeout) implements Polling {
  /** A session reads the clock a few instructions before it shows that it is at work. */
  private static final Duration UNSEEN = Duration.ofMillis(250);

  // Each transaction of a query with several statements has the time at which that query began.
  private static final String OLDEST =
      """
      SELECT statement_timestamp(), since, pid FROM (SELECT) AS one LEFT JOIN (
        SELECT least(xact_start, CASE WHEN state = 'active' THEN query_start END) AS since, pid
        FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()
          AND backend_type NOT IN ('autovacuum worker', 'walsender')
          AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum)
        ORDER BY 1 LIMIT 1) AS oldest ON since IS NOT NULL
      """;

  // Every user may see locks, and each transaction holds one on its own number.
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

  private static final String CAVEATS =
      """
      SELECT caveat FROM (VALUES
        (pg_is_in_recovery(), 'the server is a standby, which does not see the open transactions of its primary, so a row that'
          ' commits late can be missed; read from the primary, or set timestamp.delay.interval.ms'),
        (current_setting('max_prepared_transactions') <> '0', 'the server allows prepared transactions, and a row of one can be missed;'
          ' set max_prepared_transactions = 0, or timestamp.delay.interval.ms'),
        (? AND NOT pg_has_role('pg_read_all_stats', 'USAGE'), format('the user cannot see when the transactions of other users began,'
          ' so any of them stops the first read, and a query with several transactions can write behind the cursor;'
          ' run GRANT pg_read_all_stats TO %I', current_user))) AS caveats (holds, caveat)
      WHERE holds
      """;

  // The sequence of an identity column, or those that its default calls.
  private static final String SEQUENCES =
      """
      SELECT a.attrelid, s.seqrelid FROM pg_attribute a
        JOIN pg_depend d ON (d.refobjid, d.refobjsubid, d.deptype) = (a.attrelid, a.attnum, 'i')
          OR d.classid = 'pg_attrdef'::regclass AND d.objid = (SELECT oid FROM pg_attrdef WHERE (adrelid, adnum) = (a.attrelid, a.attnum))
        JOIN pg_sequence s ON s.seqrelid IN (d.objid, d.refobjid)
      WHERE a.attrelid = to_regclass(?) AND a.attname = ?
      """;

  private static final String CACHED =
      """
      SELECT format('the sequence %s is cached, so sessions draw its numbers out of order, and a row that has one as its cursor'
        ' can be missed; run ALTER SEQUENCE %1$s CACHE 1', seqrelid::regclass)
      FROM pg_sequence, (SELECT ?::int8[] AS own) AS given
      WHERE seqcache > 1 AND (own = '{}' OR seqrelid::int8 = ANY (own)) LIMIT 5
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

  @Override
  public Activity activity(Connection connection, Cursor cursor) throws SQLException {
    Activity times = Queries.query(connection, OLDEST, PostgresPolling::oldest).get(0);
    return cursor == Cursor.ID
        ? new Activity(times.clock(), times.clock(), null, writers(connection, WRITERS))
        : new Activity(
            times.clock(), times.settled(), times.unsettledBy(), writers(connection, HIDDEN));
  }

  @Override
  public List<String> caveats(Connection connection, Cursor cursor) throws SQLException {
    return Queries.query(connection, CAVEATS, row -> row.getString(1), cursor != Cursor.ID);
  }

  /** A table's keys do not reach the tables that inherit from it. */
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

  /** A view, a query or a trigger may use any sequence. */
  @Override
  public Numbering numbering(Connection connection, ReadableTable table, int column)
      throws SQLException {
    Set<Long> relations = new HashSet<>();
    if (table.source().equals(table.table().name())) {
      Queries.query(
              connection,
              SEQUENCES,
              row -> List.of(row.getLong(1), row.getLong(2)),
              table.source(),
              table.table().columns().get(column).name())
          .forEach(relations::addAll);
    }
    long[] own = relations.stream().mapToLong(Long::longValue).toArray();
    return new Numbering(
        relations, Queries.query(connection, CACHED, row -> row.getString(1), (Object) own));
  }

  private static Activity oldest(ResultSet row) throws SQLException {
    Instant clock = row.getObject(1, OffsetDateTime.class).toInstant();
    Instant seen = clock.minus(UNSEEN);
    OffsetDateTime since = row.getObject(2, OffsetDateTime.class);
    return since == null || since.toInstant().isAfter(seen)
        ? new Activity(clock, seen, null, List.of())
        : new Activity(clock, since.toInstant(), session(row.getString(3)), List.of());
  }

  private static List<Activity.Writer> writers(Connection connection, String query)
      throws SQLException {
    return Queries.query(
        connection,
        query,
        row ->
            new Activity.Writer(
                row.getString(1),
                session(row.getString(2)),
                Set.copyOf(List.of((Long[]) row.getArray(3).getArray()))));
  }

  private static String session(@Nullable String pid) {
    return pid == null ? "a prepared transaction" : "process " + pid;
  }
}
