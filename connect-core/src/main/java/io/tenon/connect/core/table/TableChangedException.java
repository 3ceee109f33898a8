package io.tenon.connect.core.table;

import org.apache.kafka.connect.errors.ConnectException;

/**
 * A table has been altered since it was described, so the bindings and statements that were planned
 * for it are stale.
 */
public final class TableChangedException extends ConnectException {
  private static final long serialVersionUID = 1L;

  private final String table;

  public TableChangedException(Table table) {
    super(table.name() + " has been altered");
    this.table = table.name();
  }

  public String table() {
    return table;
  }
}
