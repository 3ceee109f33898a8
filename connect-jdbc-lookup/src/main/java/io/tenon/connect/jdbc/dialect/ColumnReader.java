package io.tenon.connect.jdbc.dialect;

import io.tenon.connect.core.failure.BadRecordException;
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
 * @param exactGetter null, unless {@code getter} replaces some stored values, as by null. It then
 *     reads a value that stands for the stored one in a cursor's position
 */
public record ColumnReader(
    String name,
    String selected,
    ReadFunction readFunction,
    Getter getter,
    boolean ordered,
    @Nullable Getter exactGetter) {
  public ColumnReader(
      String name, String selected, ReadFunction readFunction, Getter getter, boolean ordered) {
    this(name, selected, readFunction, getter, ordered, null);
  }

  /** Reads the value for a cursor's position. */
  public Getter positionGetter() {
    return exactGetter == null ? getter : exactGetter;
  }

  /** A reader for a column of the primary key, in which no value may be replaced by null. */
  public ColumnReader inKey() {
    Getter exact = positionGetter();
    Getter neverNull =
        (row, column) -> {
          Object value = getter.get(row, column);
          if (value == null && exact.get(row, column) != null) {
            throw new BadRecordException("it would be read as null, which a key cannot be");
          }
          return value;
        };
    return exactGetter == null
        ? this
        : new ColumnReader(name, selected, readFunction, neverNull, ordered, exactGetter);
  }

  /** Reads a stored value. */
  public interface Getter {
    @Nullable Object get(ResultSet row, int column) throws SQLException;
  }

  public static @Nullable Long wholeNumber(ResultSet row, int column) throws SQLException {
    long number = row.getLong(column);
    return row.wasNull() ? null : number;
  }
}
