package io.tenon.connect.jdbc.dialect;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/**
 * What a source needs of a database, beside its tables. The defaults suit one that shows no open
 * transactions.
 */
public interface Polling {
  String UNWATCHED =
      "the database shows no open transactions, so a row that commits late is missed unless"
          + " timestamp.delay.interval.ms is longer than its transaction";

  /** The kind of column that leads a cursor. */
  enum Cursor {
    TIME,
    LOCAL_TIME,
    ID
  }

  /**
   * What hands out a column's numbers.
   *
   * @param relations a {@link Activity.Writer} that has a number writes to one of these. Empty if
   *     that is not known
   * @param caveats as of {@link #caveats}
   */
  record Numbering(Set<Long> relations, List<String> caveats) {}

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

  /** A column of times, or {@code ?}, in a form that compares as times do. */
  default String time(String expression) {
    return expression;
  }

  /**
   * On a connection in auto-commit mode. A query that starts afterwards sees all that has ended.
   */
  default Activity activity(Connection connection, Cursor cursor) throws SQLException {
    return Activity.unwatched(Instant.now());
  }

  /** The reasons why {@link #activity} may not show all that it should, each with its cure. */
  List<String> caveats(Connection connection, Cursor cursor) throws SQLException;

  /** Whether all the rows that a query of the table gives obey its keys. */
  default boolean enforcesKeys(Connection connection, ReadableTable table) throws SQLException {
    return true;
  }

  default Numbering numbering(Connection connection, ReadableTable table, int column)
      throws SQLException {
    return new Numbering(Set.of(), List.of());
  }
}
