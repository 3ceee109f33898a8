package io.tenon.connect.core.store;

import io.tenon.connect.core.progress.StallProbe;
import io.tenon.connect.core.table.ColumnChange;
import io.tenon.connect.core.table.ColumnDefinitions;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableChangedException;
import io.tenon.connect.core.table.TableDirectory;
import io.tenon.connect.core.table.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A database's tables, as one task's writer thread uses them. Every method, here and in the two
 * kinds of store, may throw {@link io.tenon.connect.core.failure.OutageException} or {@link
 * io.tenon.connect.core.failure.MisconfigurationException}.
 */
public sealed interface TableCatalog
    extends TableDirectory<RuntimeException>, StallProbe, AutoCloseable
    permits TableStore, AppendStore {
  /** Throws {@link TableChangedException} unless the table is still as it was described. */
  void checkUnchanged(Table table);

  /**
   * Throws if the table cannot take upserts by any key. Such a table can still be described, and
   * take inserts.
   */
  default void requireUpserts(Table table) {}

  /** Creates the table, unless another task just has. */
  void create(TableName name, List<NewColumn> columns, List<String> key, boolean forUpserts);

  /** Adds the columns, except those that another task just has. */
  void addColumns(Table table, List<NewColumn> columns);

  /**
   * Adds the columns, unless the table has rows or has been altered since it was described. The
   * check and the change are one step. Returns false, having done neither, if the database cannot
   * make them one.
   */
  default boolean addColumnsIfEmpty(Table table, List<NewColumn> columns) {
    return false;
  }

  /** How the table's columns are declared. It does not ask the database. */
  ColumnDefinitions definitions(Table table);

  /**
   * Makes a change for which {@link #definitions} has a statement, unless the table's columns have
   * been altered since it was described. The check and the change are one step, because a change
   * that was planned for a narrower column could cut the values of a wider one.
   */
  void alter(Table table, ColumnChange change);

  @Override
  boolean hasRows(Table table);

  /** Whether any row has a null in the column. It may scan the table. */
  boolean hasNull(Table table, int column);

  /**
   * Whether the table has a row with this coerced row's key, and with its value in the column. The
   * sink must upsert by that key.
   */
  boolean holds(Table table, List<Integer> key, @Nullable Object[] row, int column);

  /** The state of {@code exactly_once}, for the task's own thread. */
  PartitionStore partitions();

  VersionStore versions();

  KeyChangeStore keyChanges();

  /** Ends the call in progress with an outage. Unlike the others, any thread may call this. */
  void abort();

  @Override
  void close();
}
