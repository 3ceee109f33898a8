package io.tenon.connect.jdbc.dialect.base;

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
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** The DDL of {@code auto.create} and {@code auto.evolve}. */
final class BaseDdl {

  private final Connection connection;
  private final DialectParts.Types types;

  BaseDdl(Connection connection, DialectParts.Types types) {
    this.connection = connection;
    this.types = types;
  }

  void create(RelationName table, List<NewColumn> columns, List<String> key) throws SQLException {
    StringJoiner parts = new StringJoiner(", ");
    List<NewColumn> keyColumns =
        columns.stream().filter(column -> key.contains(column.name())).toList();
    for (NewColumn column : columns) {
      parts.add(definition(column, keyColumns));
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

  private String definition(NewColumn column, List<NewColumn> key) throws SQLException {
    DatabaseMetaData server = connection.getMetaData();
    return Queries.quote(server, column.name())
        + " "
        + (key.contains(column)
            ? types.typeInKey(column, key, server)
            : types.typeFor(column, false, server))
        + defaultClause(column.schema())
        + (column.nullable() ? "" : " NOT NULL");
  }

  /**
   * Only plain numbers, booleans and text get a default, because every database writes those
   * literals alike.
   */
  private String defaultClause(@Nullable Schema schema) {
    Object value =
        schema == null || ConnectType.logicalOf(schema) != null ? null : schema.defaultValue();
    if (value instanceof String text) {
      return " DEFAULT " + types.literal(text);
    }
    return value instanceof Boolean
            || (value instanceof Number number && Double.isFinite(number.doubleValue()))
        ? " DEFAULT " + value
        : "";
  }
}
