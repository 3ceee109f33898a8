package io.tenon.connect.jdbc.dialect.base;

import io.tenon.connect.core.store.LazyRows;
import io.tenon.connect.jdbc.dialect.Queries;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A statement for one row, in which a column's value may stand any number of times. */
public final class RowStatement {
  /** A placeholder is a column's index between NUL characters, which no identifier can contain. */
  private static final Pattern VALUE = Pattern.compile("\0(\\d+)\0");

  private final BaseTable table;
  private final String sql;
  private final int[] columns;

  /** The text has a {@link #value} placeholder for each parameter. */
  public RowStatement(BaseTable table, String text) {
    this.table = table;
    sql = VALUE.matcher(text).replaceAll("?");
    columns =
        VALUE.matcher(text).results().mapToInt(found -> Integer.parseInt(found.group(1))).toArray();
  }

  public static String value(int column) {
    return "\0" + column + "\0";
  }

  /** Runs the statement for each row in order, and returns the update count of each. */
  public int[] run(Connection connection, LazyRows rows) throws SQLException {
    return Queries.updateEach(connection, sql, rows.size(), rows::assemble, this::bind);
  }

  private void bind(PreparedStatement statement, @Nullable Object[] row) throws SQLException {
    for (int i = 0; i < columns.length; i++) {
      table.bind(statement, i + 1, columns[i], row[columns[i]]);
    }
  }
}
