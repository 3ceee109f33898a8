package io.tenon.connect.jdbc.dialect.base;

import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Locale;

/**
 * A column as its database describes it.
 *
 * @param typeName in lower case, possibly with arguments
 * @param size the length or the precision, or 0 if there is none
 * @param scale the digits after the point of a number, or of a time's seconds
 * @param exactText whether the column's collation treats only identical strings as equal
 */
public record ColumnMetadata(
    String name,
    String typeName,
    int jdbcType,
    long size,
    int scale,
    boolean nullable,
    boolean hasDefault,
    boolean computed,
    boolean exactText) {
  /** A column of a query's result. */
  static ColumnMetadata of(ResultSetMetaData result, int column) throws SQLException {
    return new ColumnMetadata(
        result.getColumnLabel(column),
        result.getColumnTypeName(column).toLowerCase(Locale.ROOT),
        result.getColumnType(column),
        Math.max(0, result.getPrecision(column)),
        result.getScale(column),
        true,
        false,
        true,
        false);
  }
}
