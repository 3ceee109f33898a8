package io.tenon.connect.jdbc.sink;

import io.tenon.connect.jdbc.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.UnaryOperator;

/**
 * Builds the statements with which an administrator creates one of the sink's own tables and grants
 * access to it.
 */
final class AdministratorSql {
  private AdministratorSql() {}

  /**
   * The statements name the schema and the user explicitly, because the administrator's session has
   * different ones.
   *
   * @param definition gives the CREATE TABLE statement for a table name
   */
  static String of(
      Connection connection, String table, UnaryOperator<String> definition, String privileges)
      throws SQLException {
    String schema =
        connection.getSchema() == null ? connection.getCatalog() : connection.getSchema();
    String qualified =
        table.contains(".") || schema == null
            ? table
            : Queries.quote(connection.getMetaData(), schema) + "." + table;
    return definition.apply(qualified)
        + "; GRANT "
        + privileges
        + " ON "
        + qualified
        + " TO "
        + Queries.quote(
            connection.getMetaData(), String.valueOf(connection.getMetaData().getUserName()))
        + ";";
  }
}
