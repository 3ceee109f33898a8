package io.tenon.connect.core.sink;

import io.tenon.connect.core.failure.Retry;
import java.util.List;

/** The way into one table for changes that may share an insert. */
interface Lane {
  /**
   * Stores the changes in one insert, or throws as {@link
   * io.tenon.connect.core.table.AppendStore#append} does. It waits out the outages after which the
   * same insert may simply be sent again.
   */
  void send(List<Change> changes, Retry retry);
}
