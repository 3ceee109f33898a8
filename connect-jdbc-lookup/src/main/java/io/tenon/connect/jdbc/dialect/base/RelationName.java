package io.tenon.connect.jdbc.dialect.base;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.jdbc.dialect.Queries;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table's qualified name. A database groups its tables by schema, by catalog or not at all.
 *
 * @param sql the quoted name, for use in statements
 */
public record RelationName(
    @Nullable String catalog, @Nullable String schema, String name, String sql) {
  static RelationName of(
      DatabaseMetaData server, @Nullable String catalog, @Nullable String schema, String name)
      throws SQLException {
    String namespace =
        server.supportsSchemasInTableDefinitions()
            ? schema
            : server.supportsCatalogsInTableDefinitions() ? catalog : null;
    return new RelationName(
        catalog,
        schema,
        name,
        (namespace == null ? "" : Queries.quote(server, namespace) + ".")
            + Queries.quote(server, name));
  }

  /**
   * Resolves the schema of a name, without checking that the table exists. Returns null if there is
   * no such schema.
   */
  static @Nullable RelationName locate(Connection connection, TableName name) throws SQLException {
    DatabaseMetaData server = connection.getMetaData();
    boolean schemas = server.supportsSchemasInTableDefinitions();
    List<String> parts = name.parts();
    if (parts.size() == 3 && schemas && parts.get(0).equalsIgnoreCase(connection.getCatalog())) {
      parts = parts.subList(1, 3);
    }
    if (parts.size() > (schemas || server.supportsCatalogsInTableDefinitions() ? 2 : 1)) {
      throw new MisconfigurationException(
          name
              + " has more parts than a table's name in this database: name the table with"
              + " table.mapping, or keep the dots with table.name.format=\"${topic}\", quotes"
              + " included");
    }
    String namespace = schemas ? connection.getSchema() : connection.getCatalog();
    if (parts.size() == 2) {
      namespace =
          match(
              parts.get(0),
              Queries.rows(
                  schemas ? server.getSchemas() : server.getCatalogs(), row -> row.getString(1)));
    }
    if (namespace == null && server.supportsCatalogsInTableDefinitions()) {
      return null;
    }
    return of(
        server,
        schemas ? connection.getCatalog() : namespace,
        schemas ? namespace : null,
        parts.get(parts.size() - 1));
  }

  /** Finds the table with exactly this name, or else with this name in another letter case. */
  static @Nullable RelationName find(Connection connection, TableName name) throws SQLException {
    RelationName location = locate(connection, name);
    if (location == null) {
      return null;
    }
    DatabaseMetaData server = connection.getMetaData();
    // The driver treats the schema as a LIKE pattern, so tables of other schemas must be left out.
    List<String> tables =
        Queries.rows(
            server.getTables(location.catalog, location.schema, "%", null),
            row ->
                location.schema == null || location.schema.equals(row.getString("TABLE_SCHEM"))
                    ? row.getString("TABLE_NAME")
                    : "");
    String found = match(location.name, tables);
    return found == null ? null : of(server, location.catalog, location.schema, found);
  }

  private static @Nullable String match(String name, List<String> candidates) {
    int index = Names.indexOf(name, candidates, MisconfigurationException::new);
    return index < 0 ? null : candidates.get(index);
  }
}
