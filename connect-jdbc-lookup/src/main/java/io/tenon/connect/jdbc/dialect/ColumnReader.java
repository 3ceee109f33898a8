package io.tenon.connect.jdbc.dialect;

import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * How a source reads a column, of a table that its statement calls {@code t}.
 *
 * @param name for a comparison or an order
 * @param selected gives the stored value in full
 * @param getter gives what {@code readout} takes
 * @param ordered whether a stored value, bound again, has the same place in the column's order.
 *     Only then can a page end at it
 */
public record ColumnReader(
    String name, String selected, ReadFunction readFunction, Getter getter, boolean ordered) {
  /** Reads a stored value. */
  public interface Getter {
    @Nullable Object get(ResultSet row, int column) throws SQLException;
  }

  public static @Nullable Long wholeNumber(ResultSet row, int column) throws SQLException {
    long number = row.getLong(column);
    return row.wasNull() ? null : number;
  }
}
