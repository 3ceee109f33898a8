package io.tenon.connect.clickhouse.sink;

import io.tenon.connect.clickhouse.connection.Sql;
import java.util.List;

/**
 * A table or view as the server describes it.
 *
 * @param version changes with its columns, its engine's clauses and its views
 * @param engineClauses the engine's name and arguments, and all that follows them
 * @param views the materialized views that its inserts reach
 */
record StoredTable(
    QualifiedName name,
    String version,
    String uuid,
    String engine,
    String engineClauses,
    String sortingKey,
    String partitionKey,
    String definition,
    String comment,
    List<Field> columns,
    List<QualifiedName> views) {
  /**
   * A column.
   *
   * @param kind DEFAULT, MATERIALIZED, ALIAS or EPHEMERAL, or empty if it has no expression
   */
  record Field(String name, String type, String kind, String expression) {
    boolean computed() {
      return kind.equals("MATERIALIZED") || kind.equals("ALIAS");
    }
  }

  List<String> columnNames() {
    return columns.stream().map(Field::name).toList();
  }

  boolean hasConstraints() {
    return Sql.names(definition).contains("CONSTRAINT");
  }
}
