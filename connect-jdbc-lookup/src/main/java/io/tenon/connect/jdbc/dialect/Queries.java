package io.tenon.connect.jdbc.dialect;

import io.tenon.connect.core.failure.BadRecordException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Runs JDBC statements and closes their resources. */
public final class Queries {
  private static final int ROWS_PER_ROUND_TRIP = 1_000;

  /** Reads one row of a result. */
  public interface RowMapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  /** Sets a statement's parameters from one row. */
  public interface RowBinder<R> {
    void bind(PreparedStatement statement, R row) throws SQLException;
  }

  private Queries() {}

  public static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  public static <T> List<T> query(
      Connection connection, String sql, RowMapper<T> mapper, @Nullable Object... parameters)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      return rows(bind(statement, parameters).executeQuery(), mapper);
    }
  }

  public static boolean hasRow(Connection connection, String sql) throws SQLException {
    try (PreparedStatement any = connection.prepareStatement(sql)) {
      any.setMaxRows(1);
      return !rows(any.executeQuery(), row -> true).isEmpty();
    }
  }

  /** Runs a query that always has a row, and returns the first. */
  public static <T> T queryOne(
      Connection connection, String sql, RowMapper<T> mapper, @Nullable Object... parameters)
      throws SQLException {
    return query(connection, sql, mapper, parameters).get(0);
  }

  /**
   * Runs a statement once for each row, in order and in JDBC batches. Returns the update count of
   * each row.
   */
  public static <R> int[] updateEach(
      Connection connection, String sql, List<R> rows, RowBinder<R> binder) throws SQLException {
    return updateEach(connection, sql, rows.size(), rows::get, binder);
  }

  /** As the other form, for rows that are made only as they are bound. */
  public static <R> int[] updateEach(
      Connection connection, String sql, int count, IntFunction<R> rows, RowBinder<R> binder)
      throws SQLException {
    int[] counts = new int[count];
    if (counts.length == 0) {
      return counts;
    }
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int first = 0; first < counts.length; first += ROWS_PER_ROUND_TRIP) {
        int end = Math.min(first + ROWS_PER_ROUND_TRIP, counts.length);
        for (int index = first; index < end; index++) {
          binder.bind(statement, rows.apply(index));
          statement.addBatch();
        }
        System.arraycopy(statement.executeBatch(), 0, counts, first, end - first);
      }
    }
    return counts;
  }

  /** Returns the number of rows that the statement matched. */
  public static int update(Connection connection, String sql, @Nullable Object... parameters)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      return bind(statement, parameters).executeUpdate();
    }
  }

  /** Maps every row, and closes the result. */
  public static <T> List<T> rows(ResultSet result, RowMapper<T> mapper) throws SQLException {
    try (result) {
      List<T> rows = new ArrayList<>();
      while (result.next()) {
        rows.add(mapper.map(result));
      }
      return rows;
    }
  }

  /** Wraps a user's query for use after FROM. The query may end with a semicolon or a comment. */
  public static String subquery(String query) {
    return "(" + statement(query) + "\n)";
  }

  /** Removes any semicolon from the end of a user's query. */
  public static String statement(String query) {
    return query.replaceFirst(";(?:[;\\s]|--[^\\n']*+)*+$", "");
  }

  /** Quotes a name with the driver's quote character. */
  public static String quote(DatabaseMetaData server, String name) throws SQLException {
    String quote = server.getIdentifierQuoteString();
    if (name.indexOf(0) >= 0) {
      throw new BadRecordException("a name holds a NUL character");
    }
    return quote + name.replace(quote, quote + quote) + quote;
  }

  public static PreparedStatement bind(PreparedStatement statement, @Nullable Object[] parameters)
      throws SQLException {
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, parameters[i]);
    }
    return statement;
  }
}
