package io.tenon.connect.core.table;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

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
 * @param checksRows whether the database may refuse values that their coercions have passed, other
 *     than a null
 * @param relatedTables the names of the tables that a foreign key ties it to, either way
 * @param versioning null unless the sink may upsert, and does so by adding rows
 */
public record Table(
    String name,
    String version,
    List<Column> columns,
    List<Integer> primaryKey,
    List<Set<Integer>> uniqueKeys,
    boolean rowsInteract,
    boolean checksRows,
    Set<String> relatedTables,
    @Nullable Versioning versioning) {
  /**
   * The key column of a table that only adds rows, if its source has no key. The high 64 bits of an
   * id stand for a Kafka partition, and the low bits are the version of the record that added the
   * row.
   */
  public static final String ROW_ID = "_tenon_row_id";

  /**
   * How a table that only adds rows tells which of them counts.
   *
   * @param version a column whose coerced values are {@code Long} or {@code BigInteger}
   * @param deleted the column of the delete flag, or -1
   * @param ordering the columns that tell one key's rows from another's
   * @param identity those, and any other that a row must repeat to replace an earlier one
   * @param obstacleToDeletes why the table can take no delete, or else empty
   */
  public record Versioning(
      int version,
      int deleted,
      List<Integer> ordering,
      List<Integer> identity,
      String obstacleToDeletes) {}

  /** Columns that are only read, or whose rows are only added and never tied to one another. */
  public static Table of(String name, String version, List<Column> columns) {
    return new Table(name, version, columns, List.of(), List.of(), false, true, Set.of(), null);
  }

  public List<String> columnNames() {
    return columns.stream().map(Column::name).toList();
  }

  /** The column {@link #ROW_ID} if that is the table's key, and otherwise -1. */
  public int rowId() {
    boolean keyed = versioning != null && primaryKey.size() == 1;
    return keyed && columns.get(primaryKey.get(0)).name().equals(ROW_ID) ? primaryKey.get(0) : -1;
  }
}
