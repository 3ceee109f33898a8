package io.tenon.connect.jdbc.dialect.base;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.jdbc.dialect.Ddl;
import io.tenon.connect.jdbc.dialect.Queries;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The DDL of {@code auto.create} and {@code auto.evolve}. */
final class BaseDdl {

  private final Connection connection;
  private final DialectParts.Types types;
  private final ColumnMappings common;

  BaseDdl(Connection connection, DialectParts.Types types, ColumnMappings common) {
    this.common = common;
    this.connection = connection;
    this.types = types;
  }

  void create(RelationName table, List<NewColumn> columns, List<String> key) throws SQLException {
    StringJoiner parts = new StringJoiner(", ");
    List<NewColumn> keyColumns =
        columns.stream().filter(column -> key.contains(column.name())).toList();
    for (NewColumn column : columns) {
      parts.add(definition(withUsableDefault(column), keyColumns));
    }
    StringJoiner primaryKey = new StringJoiner(", ", ", PRIMARY KEY (", ")").setEmptyValue("");
    for (String column : key) {
      primaryKey.add(Queries.quote(connection.getMetaData(), column));
    }
    Ddl.execute(
        connection,
        types.createTable(table.sql(), parts + primaryKey.toString(), Ddl.FORMAT_COMMENT));
  }

  void addColumns(Table table, List<NewColumn> columns) throws SQLException {
    for (NewColumn column : columns) {
      Ddl.execute(
          connection, "ALTER TABLE " + table.name() + " ADD " + definition(column, List.of()));
    }
  }

  /**
   * A default that the type cannot hold is left out of a new table, which has no rows to need it.
   */
  private NewColumn withUsableDefault(NewColumn column) {
    try {
      defaultLiteral(column);
      return column;
    } catch (BadRecordException e) {
      return column.withoutDefault();
    }
  }

  private String definition(NewColumn column, List<NewColumn> key) throws SQLException {
    DatabaseMetaData server = connection.getMetaData();
    String literal = defaultLiteral(column);
    // Without its default, a column could not take a record that leaves it out.
    boolean nullable = column.nullable() || (literal == null && column.defaultValue() != null);
    return Queries.quote(server, column.name())
        + " "
        + (key.contains(column)
            ? types.typeInKey(column, key, server)
            : types.typeFor(column, false, server))
        + (literal == null ? "" : " DEFAULT " + literal)
        + (nullable ? "" : " NOT NULL")
        + (column.comment().isEmpty() ? "" : types.commentClause(column.comment()));
  }

  /** Every database writes plain numbers, booleans and text alike. */
  private @Nullable String defaultLiteral(NewColumn column) {
    Object value = column.defaultValue();
    if (value == null
        || (value instanceof Number number && !Double.isFinite(number.doubleValue()))) {
      return null;
    }
    boolean plain = ConnectType.logicalOf(column.schema()) == null;
    if (plain && value instanceof String text) {
      return types.literal(text);
    }
    return plain && (value instanceof Boolean || value instanceof Number)
        ? value.toString()
        : types.literal(column, value, common.forColumn(column.name()));
  }
}
