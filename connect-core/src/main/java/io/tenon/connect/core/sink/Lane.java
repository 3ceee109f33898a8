package io.tenon.connect.core.sink;

import io.tenon.connect.core.failure.Retry;
import io.tenon.connect.core.table.Insert;
import java.util.List;

/** The way into one table for changes that may share an insert. */
interface Lane {
  /** Whether the event's row is in the table already. */
  boolean holds(Event event);

  /**
   * How many of these changes, from the first, the next insert must have, or {@code wanted} if it
   * is free. Zero if they must wait for further records.
   */
  int nextLength(List<Change> changes, int wanted);

  /**
   * Returns false if another task got ahead, and nothing was stored. Throws as {@link
   * AppendStore#append} does, but for outages, which it waits out.
   */
  boolean send(List<Change> changes, Insert insert, Retry retry);
}
