package io.tenon.connect.core.table;

import java.util.List;

/** A database that changes rows in place, in transactions. */
public non-sealed interface TableStore extends TableCatalog {
  /**
   * Takes the steps in order, all or none, and returns when they are durable. Throws {@link
   * io.tenon.connect.core.failure.BadRecordException} if the database refuses any row, and {@link
   * TableChangedException} if a table is not as it was described. {@link CommitInDoubtException}
   * takes the place of an outage that strikes the commit itself.
   */
  void write(List<Step> steps);
}
