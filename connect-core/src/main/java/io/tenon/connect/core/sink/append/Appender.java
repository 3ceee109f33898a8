package io.tenon.connect.core.sink.append;

import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.sink.mapping.TableChange;
import java.util.List;

/** The way into one table for changes that may share an insert. */
interface Appender {
  /**
   * Stores the changes in one insert, or throws as {@link
   * io.tenon.connect.core.store.AppendStore#append} does. It waits out the outages after which the
   * same insert may simply be sent again.
   */
  void send(List<TableChange> changes, Retrier retrier);
}
