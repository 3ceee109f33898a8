package io.tenon.connect.core.sink;

import io.tenon.connect.core.failure.Retry;
import io.tenon.connect.core.table.AppendStore;
import io.tenon.connect.core.table.Insert;
import java.util.List;
import java.util.UUID;

/** Appends at least once. */
record PlainLane(AppendStore store, String table) implements Lane {
  @Override
  public boolean holds(Event event) {
    return false;
  }

  @Override
  public int nextLength(List<Change> changes, int wanted) {
    return wanted;
  }

  /** With no token, a table would take an insert that equals an earlier one for a repeat. */
  @Override
  public boolean send(List<Change> changes, Insert insert, Retry retry) {
    String token = UUID.randomUUID().toString();
    retry.run(() -> store.append(insert, token));
    return true;
  }
}
