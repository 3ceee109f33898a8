package io.tenon.connect.jdbc.dialect;

import io.tenon.connect.core.table.TableName;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a source needs from a database apart from its tables: open transactions, table history and
 * some SQL syntax. The default methods suit a database that shows nothing of a table's history.
 */
public interface Polling {
  /** The kind of a cursor's first column. */
  enum Cursor {
    TIME,
    LOCAL_TIME,
    ID
  }

  /**
   * A cursor's first column.
   *
   * @param tableName null for a query
   * @param isTable false for a view or a query
   * @param numbered whether the driver reports the column as auto-increment
   */
  record CursorColumn(
      ReadableTable table,
      @Nullable TableName tableName,
      boolean isTable,
      int column,
      Cursor kind,
      boolean numbered) {
    public String name() {
      return table.table().columns().get(column).name();
    }
  }

  /**
   * The time zone that a server gives to sessions that do not set one.
   *
   * @param offsets the zone's offsets now and in half a year, or empty if they are not known
   */
  record ServerZone(String name, List<ZoneOffset> offsets) {
    public static final Duration HALF_A_YEAR = Duration.ofDays(182);
  }

  /** Applies any settings that each new transaction needs. */
  default void begin(Connection connection) throws SQLException {}

  /**
   * Prepares a statement whose plan is not cached, so that each execution is planned for its own
   * parameters and for the table's current state.
   */
  default PreparedStatement prepare(Connection connection, String sql) throws SQLException {
    return connection.prepareStatement(sql);
  }

  /** The clause after ORDER BY that limits the number of rows. */
  default String limit(int rows) {
    return " LIMIT " + rows;
  }

  /** Wraps a time literal or a {@code ?} in an expression that compares chronologically. */
  default String time(String expression) {
    return expression;
  }

  /** Like {@link #time(String)}, but for the stored values of the named column. */
  default String storedTime(String expression, String column) {
    return expression;
  }

  /** Wraps a timestamp column in an expression that the driver reads as the server's own text. */
  default String timeAsText(String column) {
    return column;
  }

  /** The type of a column that holds several megabytes of ASCII text. */
  default String longTextType() {
    return "TEXT";
  }

  /**
   * Lists the work in progress. A query that starts after this call sees all the work that it
   * reports as ended. The connection must be in auto-commit mode.
   */
  OpenTransactions openTransactions(Connection connection, Cursor cursor) throws SQLException;

  /** Empty if the database has no zone of its own. */
  default Optional<ServerZone> serverZone(Connection connection) throws SQLException {
    return Optional.empty();
  }

  /** Whether the table's unique keys hold for all the rows that a query of the table returns. */
  default boolean enforcesKeys(Connection connection, ReadableTable table) throws SQLException {
    return true;
  }

  /** Finds where the cursor's values come from. The connection must be in auto-commit mode. */
  default CursorOrigin origin(Connection connection, CursorColumn cursor) throws SQLException {
    return new CursorOrigin(
        Set.of(), List.of(), CursorOrigin.Numbering.UNTRACED, same -> TableIdentity.ofStorage(""));
  }
}
