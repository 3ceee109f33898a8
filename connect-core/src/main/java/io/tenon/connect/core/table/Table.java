package io.tenon.connect.core.table;

import java.util.List;
import java.util.Set;

/**
 * A table at the moment that it was described. Columns are named by their position in {@code
 * columns}.
 *
 * @param name the same for every spelling that finds this table
 * @param version changes whenever the table is altered
 * @param primaryKey empty if it has none
 * @param uniqueKeys the keys that an upsert can use, the primary key among them
 * @param rowsInteract whether writing one row can change what happens to another, other than
 *     through {@code uniqueKeys}: by a trigger, say
 * @param relatedTables the names of the tables that a foreign key ties it to, either way
 */
public record Table(
    String name,
    String version,
    List<Column> columns,
    List<Integer> primaryKey,
    List<Set<Integer>> uniqueKeys,
    boolean rowsInteract,
    Set<String> relatedTables) {

  public List<String> columnNames() {
    return columns.stream().map(Column::name).toList();
  }
}
