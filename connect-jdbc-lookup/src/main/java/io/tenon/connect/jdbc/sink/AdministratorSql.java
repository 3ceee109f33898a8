package io.tenon.connect.jdbc.sink;

import io.tenon.connect.jdbc.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.UnaryOperator;

/** What an administrator runs to give a login one of the sink's own tables. */
final class AdministratorSql {
  private AdministratorSql() {}

  /**
   * The statements name the schema and the user, since the administrator's own differ.
   *
   * @param definition gives the CREATE TABLE for a name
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
