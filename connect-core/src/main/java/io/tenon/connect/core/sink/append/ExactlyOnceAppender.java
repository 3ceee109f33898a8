package io.tenon.connect.core.sink.append;

import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.store.AppendStore;
import io.tenon.connect.core.store.FencedException;
import io.tenon.connect.core.store.FencedInsert;
import io.tenon.connect.core.store.InsertIntent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Appends changes exactly once, by claiming an intent for each insert. The changes may share an
 * insert, and none of them is in doubt.
 */
final class ExactlyOnceAppender implements Appender {
  private final AppendStore store;
  private final StreamStates states;

  /**
   * The insert of all of this appender's changes, if it was claimed together with the batch's other
   * inserts.
   */
  private @Nullable ClaimedInsert whole;

  private ExactlyOnceAppender(AppendStore store, StreamStates states) {
    this.store = store;
    this.states = states;
  }

  /**
   * Groups changes by appender: one for each table whose streams may share an insert, and one for
   * each stream of any other table. All shared inserts are claimed in one request.
   */
  static Map<Appender, List<TableChange>> claim(
      AppendStore store, StreamStates states, List<TableChange> changes) {
    Map<String, Boolean> shares = new HashMap<>();
    Map<Object, List<TableChange>> groups = new LinkedHashMap<>();
    for (TableChange change : changes) {
      String table = change.target().table().name();
      boolean shared =
          shares.computeIfAbsent(table, name -> store.sharesInserts(change.target().table()));
      groups
          .computeIfAbsent(shared ? table : states.of(change), key -> new ArrayList<>())
          .add(change);
    }
    Map<Appender, List<TableChange>> appenders = new LinkedHashMap<>();
    Map<ExactlyOnceAppender, StreamChanges> shared = new LinkedHashMap<>();
    groups.forEach(
        (key, group) -> {
          ExactlyOnceAppender appender = new ExactlyOnceAppender(store, states);
          appenders.put(appender, group);
          if (key instanceof String) {
            shared.put(appender, new StreamChanges(group, states));
          }
        });
    if (!shared.isEmpty()) {
      claimTogether(store, shared);
    }
    return appenders;
  }

  private static void claimTogether(
      AppendStore store, Map<ExactlyOnceAppender, StreamChanges> appenders) {
    List<FencedInsert> inserts =
        store.prepare(appenders.values().stream().map(StreamChanges::insert).toList());
    List<InsertIntent.Claim> claims = new ArrayList<>();
    int index = 0;
    for (Map.Entry<ExactlyOnceAppender, StreamChanges> entry : appenders.entrySet()) {
      ClaimedInsert whole = claimed(inserts.get(index++), entry.getValue());
      entry.getKey().whole = whole;
      claims.addAll(whole.claims());
    }
    store.claim(claims);
  }

  private static ClaimedInsert claimed(FencedInsert insert, StreamChanges changes) {
    return new ClaimedInsert(insert, changes.streams(), changes.claimsFor(insert));
  }

  /**
   * The first call has all of the appender's changes. A later call has a part of them, after a
   * bisection.
   */
  @Override
  public void send(List<TableChange> changes, Retrier retrier) {
    ClaimedInsert first = whole;
    whole = null;
    if (first != null) {
      first.send(store, states, true, retrier);
      return;
    }
    StreamChanges part = new StreamChanges(changes, states);
    states.refresh(part.streams());
    for (TableChange change : changes) {
      // The intents were read again, and may show that another task has written these records.
      StreamState stream = states.of(change);
      if (stream.isStored(change.record())
          || InDoubtRecovery.isInDoubt(store, stream, change.record())) {
        throw new FencedException(null);
      }
    }
    claimed(store.prepare(List.of(part.insert())).get(0), part).send(store, states, false, retrier);
  }
}
