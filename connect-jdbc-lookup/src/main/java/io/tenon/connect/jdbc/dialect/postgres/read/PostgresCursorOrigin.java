package io.tenon.connect.jdbc.dialect.postgres.read;

import io.tenon.connect.jdbc.dialect.CursorHazard;
import io.tenon.connect.jdbc.dialect.CursorOrigin;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.TableIdentity;
import io.tenon.connect.jdbc.dialect.postgres.session.PostgresErrorClassifier;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tables and sequences behind a cursor, and reads their identity. The tables behind a
 * view or a query are those that the server locks when it runs that query.
 */
final class PostgresCursorOrigin implements CursorOrigin.IdentityQuery {
  // Selects the tables that this session has locked and that have a column with the cursor's name.
  // If no locked table has such a column, it selects them all.
  private static final String LOCKED =
      """
      SELECT oid, nspname, relname FROM (
        SELECT c.oid, n.nspname, c.relname, rank() OVER (ORDER BY a.attname IS NULL) AS place
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
          LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attname = ?
        WHERE c.relkind IN ('r', 'p', 'm', 'f') AND n.nspname <> 'pg_catalog'
          AND c.oid IN (SELECT relation FROM pg_locks WHERE pid = pg_backend_pid())) AS locked
      WHERE place = 1
      """;

  // The sequences that belong to an identity column, that a column's default calls, or that a
  // trigger's source names. If the cursor column is renamed or computed, the sequences of every
  // column are included.
  private static final String SEQUENCES =
      """
      WITH given AS (SELECT ?::int8[]::oid[] AS tables, ?::name AS cursor_name),
      columns AS (
        SELECT attrelid, attnum, attidentity, atthasdef FROM pg_attribute, given
        WHERE attrelid = ANY (tables) AND attnum > 0 AND (attname = cursor_name
          OR NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = ANY (tables) AND attname = cursor_name))),
      own AS (
        SELECT d.objid AS id FROM columns a JOIN pg_depend d
          ON (d.refclassid, d.refobjid, d.refobjsubid, d.deptype) = ('pg_class'::regclass, a.attrelid, a.attnum, 'i')
        UNION SELECT d.refobjid FROM columns a JOIN pg_attrdef f ON (f.adrelid, f.adnum) = (a.attrelid, a.attnum)
          JOIN pg_depend d ON (d.classid, d.objid) = ('pg_attrdef'::regclass, f.oid))
      SELECT c.oid, n.nspname, c.relname, c.oid IN (TABLE own)
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE c.relkind = 'S' AND (c.oid IN (TABLE own) OR EXISTS (
        SELECT FROM columns a JOIN pg_trigger t ON t.tgrelid = a.attrelid JOIN pg_proc p ON p.oid = t.tgfoid
        WHERE a.attidentity = '' AND NOT a.atthasdef
          AND c.relname::text = ANY (regexp_split_to_array(p.prosrc, '\\W+'))))
      """;

  private static final String HAZARDS =
      """
      WITH RECURSIVE family (id) AS (
        SELECT unnest(?::int8[]::oid[]) UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = id)
      SELECT 'UNORDERED', format('the sequence %s is cached, so sessions draw its numbers out of order;'
          ' run ALTER SEQUENCE %1$s CACHE 1', id::regclass)
        FROM family JOIN pg_sequence ON seqrelid = id WHERE seqcache > 1
      UNION ALL SELECT 'UNORDERED', format('the sequence %s counts down; choose another cursor', id::regclass)
        FROM family JOIN pg_sequence ON seqrelid = id WHERE seqincrement < 0
      UNION ALL SELECT 'UNORDERED', format('%s is a materialized view, and a refresh can add rows behind the cursor;'
          ' read the tables behind it, or set mode=bulk', id::regclass)
        FROM family JOIN pg_class ON oid = id WHERE relkind = 'm'
      UNION ALL SELECT 'UNMONITORED', format('%s is a foreign table, whose open transactions are on another server;'
          ' read it from that server', id::regclass)
        FROM family JOIN pg_class ON oid = id WHERE relkind = 'f'
      UNION ALL SELECT 'UNMONITORED', format('%s is filled by a subscription, whose open transactions are on its publisher;'
          ' read it from the publisher', id::regclass)
        FROM family JOIN pg_subscription_rel ON srrelid = id
      """;

  // Relations are found by name, because a table that replaces another has a different OID. A
  // partitioned table has no file of its own, but TRUNCATE gives all its partitions new files.
  private static final String IDENTITY =
      """
      SELECT (extract(epoch FROM pg_postmaster_start_time()) * 1000)::int8, to_regclass(?)::oid,
        (SELECT string_agg(concat_ws(':', c.oid, c.relfilenode, (SELECT min(part.relfilenode::int8)
            FROM pg_inherits JOIN pg_class part ON part.oid = inhrelid WHERE inhparent = c.oid)), ',' ORDER BY c.oid)
          FROM unnest(?::text[]::name[], ?::text[]::name[]) AS given (space, relation)
            JOIN pg_namespace n ON n.nspname = space JOIN pg_class c ON (c.relnamespace, c.relname) = (n.oid, relation)),
        (SELECT last_value FROM pg_sequences WHERE (schemaname, sequencename) = (?::name, ?::name))
      """;

  // The name of a WAL file starts with its timeline, which increases with each promotion.
  private static final String LOG =
      """
      SELECT system_identifier || '/' || CASE WHEN pg_is_in_recovery() THEN 'standby'
          ELSE left(pg_walfile_name(pg_current_wal_flush_lsn()), 8) END,
        CASE WHEN NOT pg_is_in_recovery() THEN (pg_current_wal_flush_lsn() - '0/0')::int8 END
      FROM pg_control_system()
      """;

  private final @Nullable String table;
  private final List<Relation> relations;
  private final @Nullable Relation sequence;
  private final boolean showsLog;

  /**
   * A sequence is {@code own} if a column's identity or default uses it, and not just a trigger.
   */
  private record Relation(long oid, String schema, String name, boolean own) {}

  private record Log(String server, long position) {
    static final Log UNKNOWN = new Log("", TableIdentity.UNKNOWN);
  }

  private PostgresCursorOrigin(
      @Nullable String table,
      List<Relation> relations,
      @Nullable Relation sequence,
      boolean showsLog) {
    this.table = table;
    this.relations = relations;
    this.sequence = sequence;
    this.showsLog = showsLog;
  }

  static CursorOrigin of(Connection connection, Polling polling, Polling.CursorColumn cursor)
      throws SQLException {
    List<Relation> tables = tables(connection, polling, cursor);
    List<Relation> sequences =
        cursor.kind() != Polling.Cursor.ID
            ? List.of()
            : Queries.query(
                connection,
                SEQUENCES,
                row ->
                    new Relation(
                        row.getLong(1), row.getString(2), row.getString(3), row.getBoolean(4)),
                oids(tables),
                cursor.name());
    List<Relation> all = Stream.concat(tables.stream(), sequences.stream()).toList();
    List<CursorHazard> hazards =
        Queries.query(
            connection,
            HAZARDS,
            row -> new CursorHazard(CursorHazard.Kind.valueOf(row.getString(1)), row.getString(2)),
            (Object) oids(all));
    // A view, a query or a trigger may use any sequence, so their cursors wait for every writer.
    List<Relation> own =
        cursor.isTable() ? sequences.stream().filter(Relation::own).toList() : List.of();
    return new CursorOrigin(
        own.isEmpty() ? Set.of() : all.stream().map(Relation::oid).collect(Collectors.toSet()),
        hazards,
        CursorOrigin.Numbering.TRACED,
        new PostgresCursorOrigin(
            cursor.isTable() ? cursor.table().source() : null,
            all,
            own.size() == 1 ? own.get(0) : null,
            showsLog(connection)));
  }

  @Override
  public TableIdentity read(Connection connection) throws SQLException {
    Log log = showsLog ? log(connection) : Log.UNKNOWN;
    return Queries.queryOne(
        connection,
        IDENTITY,
        row ->
            new TableIdentity(
                log.server,
                log.position,
                row.getLong(1),
                Objects.toString(row.getString(2), ""),
                Objects.toString(row.getString(3), ""),
                row.getObject(4) == null ? TableIdentity.UNKNOWN : row.getLong(4) + 1),
        table,
        relations.stream().map(Relation::schema).toArray(String[]::new),
        relations.stream().map(Relation::name).toArray(String[]::new),
        sequence == null ? null : sequence.schema,
        sequence == null ? null : sequence.name);
  }

  private static List<Relation> tables(
      Connection connection, Polling polling, Polling.CursorColumn cursor) throws SQLException {
    connection.setAutoCommit(false);
    try (PreparedStatement locking =
        polling.prepare(connection, "SELECT FROM " + cursor.table().source() + " t WHERE false")) {
      polling.begin(connection);
      locking.execute();
      return Queries.query(
          connection,
          LOCKED,
          row -> new Relation(row.getLong(1), row.getString(2), row.getString(3), false),
          cursor.name());
    } finally {
      if (!connection.isClosed()) {
        connection.rollback();
        connection.setAutoCommit(true);
      }
    }
  }

  /** A hosted service that replaces PostgreSQL's WAL may refuse the functions that describe it. */
  private static boolean showsLog(Connection connection) throws SQLException {
    try {
      log(connection);
      return true;
    } catch (SQLException e) {
      PostgresErrorClassifier.INSTANCE.rethrowIfOutage(e);
      return false;
    }
  }

  private static Log log(Connection connection) throws SQLException {
    return Queries.queryOne(
        connection,
        LOG,
        row ->
            new Log(
                row.getString(1),
                row.getObject(2) == null ? TableIdentity.UNKNOWN : row.getLong(2)));
  }

  private static long[] oids(List<Relation> relations) {
    return relations.stream().mapToLong(Relation::oid).toArray();
  }
}
