package io.tenon.connect.core.sink;

import io.tenon.connect.core.failure.Retry;
import io.tenon.connect.core.table.AppendStore;
import io.tenon.connect.core.table.Attempt;
import io.tenon.connect.core.table.FencedException;
import io.tenon.connect.core.table.Intent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Appends exactly once the changes that may share an insert, none of which is in doubt. */
final class ClaimingLane implements Lane {
  private final AppendStore store;
  private final IntentLanes intents;

  /** The insert of all the lane's changes, if it was claimed together with the batch's others. */
  private @Nullable ClaimedAttempt whole;

  private ClaimingLane(AppendStore store, IntentLanes intents) {
    this.store = store;
    this.intents = intents;
  }

  /**
   * Sorts changes into lanes: one for each table that shares inserts, and one for each stream of
   * any other table. The shared inserts are claimed in one request, whatever their number.
   */
  static Map<Lane, List<Change>> claim(
      AppendStore store, IntentLanes intents, List<Change> changes) {
    Map<String, Boolean> shares = new HashMap<>();
    Map<Object, List<Change>> groups = new LinkedHashMap<>();
    for (Change change : changes) {
      String table = change.target().table().name();
      boolean shared =
          shares.computeIfAbsent(table, name -> store.sharesInserts(change.target().table()));
      groups
          .computeIfAbsent(shared ? table : intents.of(change), key -> new ArrayList<>())
          .add(change);
    }
    Map<Lane, List<Change>> lanes = new LinkedHashMap<>();
    Map<ClaimingLane, StreamChanges> shared = new LinkedHashMap<>();
    groups.forEach(
        (key, group) -> {
          ClaimingLane lane = new ClaimingLane(store, intents);
          lanes.put(lane, group);
          if (key instanceof String) {
            shared.put(lane, new StreamChanges(group, intents));
          }
        });
    if (!shared.isEmpty()) {
      claimTogether(store, shared);
    }
    return lanes;
  }

  private static void claimTogether(AppendStore store, Map<ClaimingLane, StreamChanges> lanes) {
    List<Attempt> attempts =
        store.prepare(lanes.values().stream().map(StreamChanges::insert).toList());
    List<Intent.Claim> claims = new ArrayList<>();
    int index = 0;
    for (Map.Entry<ClaimingLane, StreamChanges> lane : lanes.entrySet()) {
      ClaimedAttempt whole = claimed(attempts.get(index++), lane.getValue());
      lane.getKey().whole = whole;
      claims.addAll(whole.claims());
    }
    store.claim(claims);
  }

  private static ClaimedAttempt claimed(Attempt attempt, StreamChanges changes) {
    return new ClaimedAttempt(attempt, changes.lanes(), changes.claimsFor(attempt));
  }

  /** The first call has all of the lane's changes, and a later one has a part of them. */
  @Override
  public void send(List<Change> changes, Retry retry) {
    ClaimedAttempt first = whole;
    whole = null;
    if (first != null) {
      first.send(store, intents, true, retry);
      return;
    }
    StreamChanges part = new StreamChanges(changes, intents);
    intents.refresh(part.lanes());
    for (Change change : changes) {
      // The lanes were read again, so another task's work may have come to light.
      IntentLane lane = intents.of(change);
      if (lane.holds(change.event()) || OpenIntents.isInDoubt(store, lane, change.event())) {
        throw new FencedException(null);
      }
    }
    claimed(store.prepare(List.of(part.insert())).get(0), part).send(store, intents, false, retry);
  }
}
