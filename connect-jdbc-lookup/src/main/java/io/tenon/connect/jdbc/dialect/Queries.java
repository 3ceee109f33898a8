package io.tenon.connect.jdbc.dialect;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs small statements. */
public final class Queries {
  /** Reads one row of a result. */
  public interface RowMapper<T> {
    T map(ResultSet row) throws SQLException;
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

  /** Returns how many rows it found. */
  public static int update(Connection connection, String sql, @Nullable Object... parameters)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      return bind(statement, parameters).executeUpdate();
    }
  }

  /** Closes the result. */
  public static <T> List<T> rows(ResultSet result, RowMapper<T> mapper) throws SQLException {
    try (result) {
      List<T> rows = new ArrayList<>();
      while (result.next()) {
        rows.add(mapper.map(result));
      }
      return rows;
    }
  }

  /** A user's query as it stands after FROM. It may end with a semicolon or a comment. */
  public static String subquery(String query) {
    return "(" + statement(query) + "\n)";
  }

  /** A user's query, less any semicolon at its end. */
  public static String statement(String query) {
    return query.replaceFirst(";(?:[;\\s]|--[^\\n']*+)*+$", "");
  }

  private static PreparedStatement bind(PreparedStatement statement, @Nullable Object[] parameters)
      throws SQLException {
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, parameters[i]);
    }
    return statement;
  }
}
