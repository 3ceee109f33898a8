package io.tenon.connect.core.sink;

import io.tenon.connect.core.store.KeyChangeStore;
import io.tenon.connect.core.store.PartitionStore;
import io.tenon.connect.core.table.ColumnChange;
import io.tenon.connect.core.table.ColumnDefinitions;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableName;
import java.util.List;

/**
 * The catalog of a store in memory: one table, which is never altered. The catalog's interface is
 * sealed, so each subclass implements it, through its own kind of store.
 */
public abstract class FixedTable {
  private final Table only;

  protected FixedTable(Table only) {
    this.only = only;
  }

  public Table describe(TableName name) {
    return only;
  }

  public void checkUnchanged(Table table) {}

  public ColumnDefinitions definitions(Table table) {
    return new FixedColumns();
  }

  public void create(
      TableName name, List<NewColumn> columns, List<String> key, boolean forUpserts) {
    throw new UnsupportedOperationException();
  }

  public void alter(Table table, ColumnChange change) {
    throw new UnsupportedOperationException();
  }

  public boolean hasRows(Table table) {
    throw new UnsupportedOperationException();
  }

  public boolean hasNull(Table table, int column) {
    throw new UnsupportedOperationException();
  }

  public boolean holds(Table table, List<Integer> key, Object[] row, int column) {
    throw new UnsupportedOperationException();
  }

  public void addColumns(Table table, List<NewColumn> columns) {
    throw new UnsupportedOperationException();
  }

  public PartitionStore partitions() {
    throw new UnsupportedOperationException();
  }

  public KeyChangeStore keyChanges() {
    throw new UnsupportedOperationException();
  }

  public void abort() {}

  public void close() {}
}
