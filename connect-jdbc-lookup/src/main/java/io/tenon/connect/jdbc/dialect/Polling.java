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
 * What a source needs of a database, beside its tables. The defaults suit one that shows no open
 * transactions, and nothing of a table's history.
 */
public interface Polling {
  /** The kind of column that leads a cursor. */
  enum Cursor {
    TIME,
    LOCAL_TIME,
    ID
  }

  /**
   * The column that leads a cursor.
   *
   * @param tableName null for a query
   * @param isTable false for a view or a query
   * @param numbered whether the driver says that the database numbers the column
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
   * The zone that a server gives to sessions that choose none.
   *
   * @param offsets now and in half a year, or empty if they are not known
   */
  record ServerZone(String name, List<ZoneOffset> offsets) {
    public static final Duration HALF_A_YEAR = Duration.ofDays(182);
  }

  /** For a new transaction. */
  default void begin(Connection connection) throws SQLException {}

  /** A statement that is planned for its values, and for the table as it is then. */
  default PreparedStatement prepare(Connection connection, String sql) throws SQLException {
    return connection.prepareStatement(sql);
  }

  /** What follows ORDER BY. */
  default String limit(int rows) {
    return " LIMIT " + rows;
  }

  /** A time as text, or {@code ?}, in a form that compares as times do. */
  default String time(String expression) {
    return expression;
  }

  /** As {@link #time(String)}, for the stored times of the column that has this name. */
  default String storedTime(String expression, String column) {
    return expression;
  }

  /** The type of a column that holds some megabytes of ASCII text. */
  default String longTextType() {
    return "TEXT";
  }

  /**
   * On a connection in auto-commit mode. A query that starts afterwards sees all that has ended.
   */
  OpenTransactions openTransactions(Connection connection, Cursor cursor) throws SQLException;

  /** Empty if the database has no zone of its own. */
  default Optional<ServerZone> serverZone(Connection connection) throws SQLException {
    return Optional.empty();
  }

  /** Whether all the rows that a query of the table gives obey its keys. */
  default boolean enforcesKeys(Connection connection, ReadableTable table) throws SQLException {
    return true;
  }

  /** On a connection in auto-commit mode. */
  default CursorOrigin origin(Connection connection, CursorColumn cursor) throws SQLException {
    return new CursorOrigin(
        Set.of(), List.of(), CursorOrigin.Numbering.UNTRACED, same -> TableIdentity.ofStorage(""));
  }
}
