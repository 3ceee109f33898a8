package io.tenon.connect.core.sink.append;

import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.sink.mapping.TableChange;
import java.util.List;

/** Sends changes to one table. The changes may share an insert. */
interface Appender {
  /**
   * Stores the changes in one insert, or throws as {@link
   * io.tenon.connect.core.store.AppendStore#append} does. It retries after an outage if the same
   * insert may safely be sent again.
   */
  void send(List<TableChange> changes, Retrier retrier);
}
