package io.tenon.connect.core.sink;

import io.tenon.connect.core.failure.Retry;
import io.tenon.connect.core.table.AppendStore;
import io.tenon.connect.core.table.Insert;
import io.tenon.connect.core.table.Tokens;
import java.util.List;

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
    String token = Tokens.next();
    retry.run(() -> store.append(insert, token));
    return true;
  }
}
