package io.tenon.connect.jdbc.dialect.standard;

import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.base.ColumnMetadata;
import io.tenon.connect.jdbc.dialect.base.DialectParts;
import io.tenon.connect.jdbc.dialect.base.RelationName;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes tables from JDBC's metadata, which shows no trigger, constraint or collation. */
final class StandardCatalog implements DialectParts.Catalog {
  /**
   * The driver treats the names as LIKE patterns, so the columns of other tables must be left out.
   */
  @Override
  public List<ColumnMetadata> columns(Connection connection, RelationName table)
      throws SQLException {
    return Queries.rows(
            connection.getMetaData().getColumns(table.catalog(), table.schema(), table.name(), "%"),
            row ->
                Objects.equals(row.getString("TABLE_SCHEM"), table.schema())
                        && row.getString("TABLE_NAME").equals(table.name())
                    ? Stream.of(columnMetadata(row))
                    : Stream.<ColumnMetadata>empty())
        .stream()
        .flatMap(found -> found)
        .toList();
  }

  @Override
  public @Nullable String version(Connection connection, RelationName table) throws SQLException {
    List<ColumnMetadata> columns = columns(connection, table);
    return columns.isEmpty() ? null : columns.toString();
  }

  /**
   * The table may have triggers or constraints, so its changes are written unmerged and in order.
   */
  @Override
  public DialectParts.Behaviour behaviour(Connection connection, RelationName table) {
    return new DialectParts.Behaviour(true, true);
  }

  /** Reads the result's columns from left to right, as some drivers require. */
  private static ColumnMetadata columnMetadata(ResultSet row) throws SQLException {
    String name = row.getString("COLUMN_NAME");
    int type = row.getInt("DATA_TYPE");
    String typeName = row.getString("TYPE_NAME").toLowerCase(Locale.ROOT);
    long size = row.getLong("COLUMN_SIZE");
    int scale = row.getInt("DECIMAL_DIGITS");
    boolean nullable = row.getInt("NULLABLE") != DatabaseMetaData.columnNoNulls;
    boolean hasDefault = row.getString("COLUMN_DEF") != null;
    boolean identity = "YES".equals(row.getString("IS_AUTOINCREMENT"));
    return new ColumnMetadata(
        name,
        typeName,
        type,
        size,
        scale,
        nullable,
        hasDefault || identity,
        !identity && "YES".equals(row.getString("IS_GENERATEDCOLUMN")),
        false);
  }
}
