package io.tenon.connect.jdbc.dialect.base;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A statement for one row, in which a column's value may stand any number of times. */
public final class RowStatement {
  private static final int ROWS_IN_FLIGHT = 1_000;

  /** No name holds a NUL. */
  private static final Pattern VALUE = Pattern.compile("\0(\\d+)\0");

  private final BaseTable table;
  private final String sql;
  private final int[] columns;

  /** In the text, {@link #value} stands for each parameter. */
  public RowStatement(BaseTable table, String text) {
    this.table = table;
    sql = VALUE.matcher(text).replaceAll("?");
    columns =
        VALUE.matcher(text).results().mapToInt(found -> Integer.parseInt(found.group(1))).toArray();
  }

  public static String value(int column) {
    return "\0" + column + "\0";
  }

  /** Runs it for each row in order, many to a round trip, and returns how many rows each found. */
  public int[] run(Connection connection, List<@Nullable Object[]> rows) throws SQLException {
    int[] counts = new int[rows.size()];
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int first = 0; first < counts.length; first += ROWS_IN_FLIGHT) {
        int end = Math.min(first + ROWS_IN_FLIGHT, counts.length);
        for (int index = first; index < end; index++) {
          @Nullable Object[] row = rows.get(index);
          for (int i = 0; i < columns.length; i++) {
            table.bind(statement, i + 1, columns[i], row[columns[i]]);
          }
          statement.addBatch();
        }
        System.arraycopy(statement.executeBatch(), 0, counts, first, end - first);
      }
    }
    return counts;
  }
}
