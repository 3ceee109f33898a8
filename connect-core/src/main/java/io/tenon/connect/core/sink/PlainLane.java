package io.tenon.connect.core.sink;

import io.tenon.connect.core.failure.Retry;
import io.tenon.connect.core.table.AppendStore;
import io.tenon.connect.core.table.Insert;
import io.tenon.connect.core.table.Tokens;
import java.util.List;

/** Appends at least once. */
record PlainLane(AppendStore store, String table) implements Lane {
  /** With no token, a table would take an insert that equals an earlier one for a repeat. */
  @Override
  public void send(List<Change> changes, Retry retry) {
    Insert insert = Inserts.of(changes);
    String token = Tokens.next();
    retry.run(() -> store.append(insert, token));
  }
}
