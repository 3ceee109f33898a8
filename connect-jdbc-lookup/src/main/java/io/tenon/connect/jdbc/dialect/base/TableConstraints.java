package io.tenon.connect.jdbc.dialect.base;

import io.tenon.connect.jdbc.dialect.Queries;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * A table's keys, as lists of column names.
 *
 * @param hasOtherUniqueness whether the table has a unique index on an expression, or a partial
 *     unique index
 * @param related the tables that it references, or that reference it, by a foreign key
 */
record TableConstraints(
    List<String> primaryKey,
    List<List<String>> uniqueKeys,
    boolean hasOtherUniqueness,
    Set<String> related) {
  static TableConstraints of(Connection connection, RelationName table) throws SQLException {
    DatabaseMetaData server = connection.getMetaData();
    Map<Integer, String> primary = new TreeMap<>();
    Queries.rows(
            server.getPrimaryKeys(table.catalog(), table.schema(), table.name()),
            row -> Map.entry(row.getInt("KEY_SEQ"), row.getString("COLUMN_NAME")))
        .forEach(part -> primary.put(part.getKey(), part.getValue()));
    Map<String, List<String>> indexes = new TreeMap<>();
    Set<String> irregular = new HashSet<>();
    try (ResultSet row =
        server.getIndexInfo(table.catalog(), table.schema(), table.name(), true, true)) {
      while (row.next()) {
        String index = row.getString("INDEX_NAME");
        String column = row.getString("COLUMN_NAME");
        if (index != null && !row.getBoolean("NON_UNIQUE")) {
          indexes.computeIfAbsent(index, first -> new ArrayList<>()).add(String.valueOf(column));
          if (column == null || row.getString("FILTER_CONDITION") != null) {
            irregular.add(index);
          }
        }
      }
    }
    indexes.keySet().removeAll(irregular);
    List<String> primaryKey = List.copyOf(primary.values());
    Set<String> related =
        new TreeSet<>(
            tables(
                server,
                server.getImportedKeys(table.catalog(), table.schema(), table.name()),
                "PK"));
    related.addAll(
        tables(
            server, server.getExportedKeys(table.catalog(), table.schema(), table.name()), "FK"));
    return new TableConstraints(
        primaryKey,
        Stream.concat(Stream.of(primaryKey), indexes.values().stream())
            .filter(key -> !key.isEmpty())
            .toList(),
        !irregular.isEmpty(),
        related);
  }

  private static List<String> tables(DatabaseMetaData server, ResultSet keys, String side)
      throws SQLException {
    return Queries.rows(keys, row -> BaseForeignKeys.relation(server, row, side).sql());
  }
}
