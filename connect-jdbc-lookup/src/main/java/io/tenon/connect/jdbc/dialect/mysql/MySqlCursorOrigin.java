package io.tenon.connect.jdbc.dialect.mysql;

import io.tenon.connect.jdbc.dialect.CursorHazard;
import io.tenon.connect.jdbc.dialect.CursorOrigin;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.TableIdentity;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tables behind a cursor, and reads their identity. The server does not report which
 * tables a query reads. So every table is included whose name occurs in the query, or in a view
 * that the query names.
 */
final class MySqlCursorOrigin implements CursorOrigin.IdentityQuery {
  private static final Set<Integer> NO_PRIVILEGE = Set.of(1142, 1227);
  private static final Pattern WORD = Pattern.compile("`([^`]+)`|[\\p{L}\\p{N}_$]+");
  private static final Pattern NEXT_NUMBER =
      Pattern.compile("\\n\\) ENGINE=\\w+ AUTO_INCREMENT=(\\d{1,18})\\b");
  private static final Pattern REMOTE_ENGINE = Pattern.compile("(?i)FEDERATED|SPIDER|CONNECT");

  private static final String NAMED =
      """
      SELECT table_schema, table_name, engine FROM information_schema.tables
      WHERE table_schema = ? AND table_name = ?
      """;

  private static final String TABLES =
      """
      SELECT table_schema, table_name, table_schema = DATABASE() FROM information_schema.tables
      """;

  private static final String VIEW =
      """
      SELECT view_definition FROM information_schema.views WHERE table_schema = ? AND table_name = ?
      """;

  private static final String CREATED =
      """
      SELECT create_time FROM information_schema.tables WHERE table_schema = ? AND table_name = ?
      """;

  // TRUNCATE gives a table a new ID. InnoDB encodes table names like file names, and lists each
  // partition separately.
  private static final String TABLE_ID =
      """
      SELECT MIN(table_id) FROM information_schema.%s
      WHERE SUBSTRING_INDEX(name, '#', 1) IN (CONCAT(?, '/', ?), ?)
      """;

  private static final String STATUS =
      """
      SHOW GLOBAL STATUS
      WHERE Variable_name IN ('Uptime', 'Innodb_lsn_flushed', 'Innodb_redo_log_flushed_to_disk_lsn')
      """;

  private final boolean mariaDb;
  private final List<UnderlyingTable> tables;
  private final @Nullable String numberedTable;

  private record UnderlyingTable(String schema, String name, String engine) {}

  private record Listed(String schema, String name, boolean inCurrentSchema) {}

  private MySqlCursorOrigin(
      boolean mariaDb, List<UnderlyingTable> tables, @Nullable String numberedTable) {
    this.mariaDb = mariaDb;
    this.tables = tables;
    this.numberedTable = numberedTable;
  }

  static CursorOrigin of(Connection connection, Polling.CursorColumn cursor) throws SQLException {
    List<UnderlyingTable> tables = underlyingTables(connection, cursor);
    boolean numbered = cursor.isTable() && cursor.numbered();
    MySqlCursorOrigin identity =
        new MySqlCursorOrigin(
            MySqlTypes.isMariaDb(connection.getMetaData()),
            tables,
            numbered ? cursor.table().source() : null);
    boolean traced = !tables.isEmpty();
    List<CursorHazard> hazards = new ArrayList<>();
    for (UnderlyingTable table : tables) {
      traced &= !identity.tableId(connection, table).isEmpty();
      if (REMOTE_ENGINE.matcher(table.engine).matches()) {
        hazards.add(
            new CursorHazard(
                CursorHazard.Kind.UNMONITORED,
                table.name
                    + " has the engine "
                    + table.engine
                    + ", whose open transactions are on another server; read it from that server"));
      }
    }
    return new CursorOrigin(
        Set.of(),
        hazards,
        traced ? CursorOrigin.Numbering.TRACED : CursorOrigin.Numbering.UNTRACED,
        identity);
  }

  @Override
  public TableIdentity read(Connection connection) throws SQLException {
    List<String> storage = new ArrayList<>();
    for (UnderlyingTable table : tables) {
      storage.add(tableId(connection, table));
      storage.addAll(
          Queries.query(
              connection,
              CREATED,
              row -> String.valueOf(row.getString(1)),
              table.schema,
              table.name));
    }
    long next = nextNumber(connection);
    Map<Boolean, Long> status =
        Queries.query(
                connection,
                STATUS,
                row -> Map.entry(row.getString(1).equalsIgnoreCase("Uptime"), row.getLong(2)))
            .stream()
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Math::max));
    return Queries.queryOne(
        connection,
        "SELECT CONCAT(@@server_id" + (mariaDb ? "" : ", @@server_uuid") + "), UNIX_TIMESTAMP()",
        row ->
            new TableIdentity(
                row.getString(1),
                status.getOrDefault(false, TableIdentity.UNKNOWN),
                row.getLong(2) - status.getOrDefault(true, row.getLong(2)),
                "",
                String.join(",", storage),
                next));
  }

  /** Empty for a table of another engine, and for a user who has no PROCESS privilege. */
  private String tableId(Connection connection, UnderlyingTable table) throws SQLException {
    return text(
        connection,
        TABLE_ID.formatted(mariaDb ? "innodb_sys_tables" : "innodb_tables"),
        1,
        table.schema,
        table.name,
        fileName(table.schema) + "/" + fileName(table.name));
  }

  /**
   * The value in {@code information_schema} may be cached for a day, so this reads it from the
   * table's definition.
   */
  private long nextNumber(Connection connection) throws SQLException {
    String definition =
        numberedTable == null ? "" : text(connection, "SHOW CREATE TABLE " + numberedTable, 2);
    Matcher next = NEXT_NUMBER.matcher(definition);
    return next.find() ? Long.parseLong(next.group(1)) : TableIdentity.UNKNOWN;
  }

  /** Empty if the user may not run the statement. */
  private static String text(Connection connection, String sql, int column, Object... parameters)
      throws SQLException {
    try {
      return Queries.query(
              connection, sql, row -> Objects.toString(row.getString(column), ""), parameters)
          .stream()
          .findFirst()
          .orElse("");
    } catch (SQLException e) {
      if (!NO_PRIVILEGE.contains(e.getErrorCode())) {
        throw e;
      }
      return "";
    }
  }

  private static String fileName(String name) {
    return Pattern.compile("\\W")
        .matcher(name)
        .replaceAll(odd -> String.format(Locale.ROOT, "@%04x", (int) odd.group().charAt(0)));
  }

  private static List<UnderlyingTable> underlyingTables(
      Connection connection, Polling.CursorColumn cursor) throws SQLException {
    Set<Listed> named = new LinkedHashSet<>();
    if (cursor.isTable()) {
      List<String> parts = Objects.requireNonNull(cursor.tableName()).parts();
      named.add(new Listed(parts.get(0), parts.get(parts.size() - 1), true));
    } else {
      addNamedIn(cursor.table().source(), connection, named);
    }
    List<UnderlyingTable> tables = new ArrayList<>();
    for (Listed table : named) {
      Queries.query(
              connection,
              NAMED,
              row ->
                  new UnderlyingTable(
                      row.getString(1), row.getString(2), Objects.toString(row.getString(3), "")),
              table.schema,
              table.name)
          .stream()
          .filter(found -> !found.engine.isEmpty())
          .forEach(tables::add);
    }
    return tables;
  }

  private static void addNamedIn(String query, Connection connection, Set<Listed> named)
      throws SQLException {
    List<Listed> all =
        Queries.query(
            connection,
            TABLES + "ORDER BY 1, 2",
            row -> new Listed(row.getString(1), row.getString(2), row.getBoolean(3)));
    Deque<String> texts = new ArrayDeque<>(List.of(query));
    while (!texts.isEmpty()) {
      Set<String> words = words(texts.remove());
      for (Listed table : all) {
        if (words.contains(table.name.toLowerCase(Locale.ROOT))
            && (table.inCurrentSchema || words.contains(table.schema.toLowerCase(Locale.ROOT)))
            && named.add(table)) {
          texts.add(text(connection, VIEW, 1, table.schema, table.name));
        }
      }
    }
  }

  private static Set<String> words(String text) {
    Set<String> words = new HashSet<>();
    WORD.matcher(text.toLowerCase(Locale.ROOT))
        .results()
        .forEach(word -> words.add(Objects.requireNonNullElse(word.group(1), word.group())));
    return words;
  }
}
