package io.tenon.connect.jdbc.dialect.postgres.write;

import io.tenon.connect.jdbc.dialect.RowSql;
import io.tenon.connect.jdbc.dialect.postgres.catalog.PostgresTable;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The parts of statements for single rows of a PostgreSQL table. */
record PostgresRowSql(PostgresTable table) implements RowSql {
  @Override
  public String column(int column) {
    return table.column(column);
  }

  @Override
  public String parameter(int column) {
    return "?::" + table.types().get(column).name();
  }

  /** No operator accepts a domain over an enum, so the column is cast to its base type. */
  @Override
  public String equality(int column) {
    return column(column) + "::" + table.types().get(column).name() + " = " + parameter(column);
  }

  @Override
  public void bind(PreparedStatement statement, int parameter, int column, @Nullable Object value)
      throws SQLException {
    table.types().get(column).bind(statement, parameter, value);
  }

  @Override
  public LargeForm largeForm(int column) {
    return switch (table.types().get(column).family()) {
      case TEXT, JSON, JSONB, TEXT_FORM -> LargeForm.TEXT;
      case BYTEA -> LargeForm.BYTES;
      default -> LargeForm.NONE;
    };
  }

  /** The driver would receive an array in binary, and print it in a form of its own. */
  @Override
  public String asLargeValue(int column) {
    return column(column) + (largeForm(column) == LargeForm.TEXT ? "::text" : "");
  }

  /** No update may set a GENERATED ALWAYS column, so such a key cannot be changed in place. */
  @Override
  public boolean canUpdateKey() {
    return table.table().primaryKey().stream().noneMatch(table.identityColumns()::get);
  }

  /** Both sides are printed by the server, so any two spellings of a value have the same text. */
  @Override
  public String identity(int column, DatabaseMetaData server) {
    return table.table().columns().get(column).plainEquality()
        ? equality(column)
        : column(column) + "::text COLLATE \"C\" = " + parameter(column) + "::text";
  }

  /** A ctid is unique only within one partition or child table. */
  @Override
  public String deleteOne(String condition) {
    return "DELETE FROM %1$s WHERE (tableoid, ctid) = (SELECT tableoid, ctid FROM %1$s WHERE %2$s LIMIT 1 FOR UPDATE)"
        .formatted(table.table().name(), condition);
  }
}
