package io.tenon.connect.jdbc.dialect;

import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * How a source reads one column. The source's statements give the table the alias {@code t}.
 *
 * @param name the column's expression in a comparison or an ORDER BY
 * @param selected the column's expression in the select list, which gives the stored value at full
 *     precision
 * @param getter reads the value that {@code readFunction} converts
 * @param ordered whether a value that was read and is bound again sorts exactly as the stored value
 *     does. A page can end only at a column for which this is true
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
