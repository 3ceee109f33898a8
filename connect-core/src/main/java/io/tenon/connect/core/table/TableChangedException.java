package io.tenon.connect.core.table;

import org.apache.kafka.connect.errors.ConnectException;

/** A table is no longer as it was described, so nothing that was planned for it holds. */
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
