package io.tenon.connect.jdbc.dialect.base;

import io.tenon.connect.jdbc.dialect.RowSql;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The parts of statements for single rows, in plain SQL. */
record BaseRowSql(BaseTable table, DialectParts.Types types) implements RowSql {
  @Override
  public String column(int column) {
    return table.column(column);
  }

  @Override
  public String parameter(int column) {
    return "?";
  }

  @Override
  public String equality(int column) {
    return column(column) + " = ?";
  }

  @Override
  public void bind(PreparedStatement statement, int parameter, int column, @Nullable Object value)
      throws SQLException {
    table.bind(statement, parameter, column, value);
  }

  @Override
  public LargeForm largeForm(int column) {
    String type = table.metadata().get(column).typeName();
    if (type.matches("\\w*(blob|binary)\\b.*")) {
      return LargeForm.BYTES;
    }
    return type.matches("\\w*(char|text|clob|json|xml).*") ? LargeForm.TEXT : LargeForm.NONE;
  }

  @Override
  public String identity(int column, DatabaseMetaData server) throws SQLException {
    return types.identity(column(column), table.metadata().get(column), server);
  }

  @Override
  public String deleteOne(String condition) {
    return types.deleteOne(table.table().name(), condition);
  }
}
