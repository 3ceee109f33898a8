package io.tenon.connect.core.sink.append;

import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.store.AppendStore;
import io.tenon.connect.core.store.Insert;
import io.tenon.connect.core.store.InsertTokens;
import io.tenon.connect.core.time.Clock;
import java.util.List;

/** Appends at least once. */
record AtLeastOnceAppender(AppendStore store, String table, Clock clock) implements Appender {
  /**
   * Without a token of its own, a table would drop an insert that equals an earlier one as a
   * duplicate.
   */
  @Override
  public void send(List<TableChange> changes, Retrier retrier) {
    Insert insert = InsertBuilder.of(changes);
    String token = InsertTokens.next(clock);
    retrier.run(() -> store.append(insert, token));
  }
}
