package io.tenon.connect.core.table;

import org.jspecify.annotations.Nullable;

/**
 * What a database can tell about the names of tables.
 *
 * @param <E> a failure to reach the database
 */
public interface TableDirectory<E extends Exception> {
  /** The table as it is now, or null if there is none. */
  @Nullable Table describe(TableName name) throws E;

  /**
   * Whether a name of three parts or more is that of a table, existing or not, in a schema of this
   * database. By default a name has at most two parts.
   */
  default boolean hasSchemaOf(TableName name) throws E {
    return false;
  }

  /** Whether the table is known to have a row. */
  default boolean hasRows(Table table) throws E {
    return false;
  }
}
