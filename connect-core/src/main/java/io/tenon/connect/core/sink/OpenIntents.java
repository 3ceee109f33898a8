package io.tenon.connect.core.sink;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.Retry;
import io.tenon.connect.core.table.AppendStore;
import io.tenon.connect.core.table.Attempt;
import io.tenon.connect.core.table.Intent;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Settles the inserts in doubt that a batch's records were part of, whichever task sent them. An
 * insert is first taken over, which needs none of its rows. If that leaves it in doubt, it is
 * completed once the batch has the whole of a stream's range.
 */
final class OpenIntents {
  private final AppendStore store;
  private final IntentLanes intents;
  private final Retry retry;
  private final Consumer<Event> stored;

  /** The consumer is given each event whose row turns out to be in its table. */
  OpenIntents(AppendStore store, IntentLanes intents, Retry retry, Consumer<Event> stored) {
    this.store = store;
    this.intents = intents;
    this.retry = retry;
    this.stored = stored;
  }

  /** Whether the event is in an open range, which may or may not be in the table. */
  static boolean isInDoubt(AppendStore store, IntentLane lane, Event event) {
    Intent open = lane.open();
    return open != null
        && event.offset >= open.first()
        && event.offset <= open.last()
        && !store.isUnsent(open);
  }

  /** Returns the changes that can be sent as new. The others are stored, or have to wait. */
  List<Change> settle(List<Change> changes) {
    List<IntentLane> lanes = intents.inBatch();
    if (lanes.stream().noneMatch(lane -> lane.isStale() || lane.open() != null)) {
      return changes;
    }
    intents.refresh(lanes);
    inDoubt(changes, lane -> !lane.isTakenOver()).forEach(this::takeOver);
    inDoubt(changes, IntentLane::isGathered).forEach(this::complete);
    List<Change> unsent = new ArrayList<>();
    Set<IntentLane> waiting = new HashSet<>();
    for (Change change : changes) {
      IntentLane lane = intents.of(change);
      if (lane.holds(change.event())) {
        stored.accept(change.event());
      } else if (isInDoubt(store, lane, change.event())) {
        waiting.add(lane);
      } else if (!waiting.contains(lane)) {
        unsent.add(change);
      }
    }
    return unsent;
  }

  /** The changes in doubt of the lanes that pass the test, by the insert that they were sent in. */
  private List<List<Change>> inDoubt(List<Change> changes, Predicate<IntentLane> test) {
    Map<String, List<Change>> inserts = new LinkedHashMap<>();
    for (Change change : changes) {
      IntentLane lane = intents.of(change);
      if (isInDoubt(store, lane, change.event()) && test.test(lane)) {
        inserts
            .computeIfAbsent(
                store.insertOf(requireNonNull(lane.open())), insert -> new ArrayList<>())
            .add(change);
      }
    }
    return List.copyOf(inserts.values());
  }

  private void takeOver(List<Change> changes) {
    List<IntentLane> lanes = new StreamChanges(changes, intents).lanes();
    send(store.prepareTakeover(changes.get(0).target().table(), openIntents(lanes)), lanes);
  }

  private void complete(List<Change> changes) {
    StreamChanges rows = new StreamChanges(changes, intents);
    send(store.prepareCompletion(rows.insert(), openIntents(rows.lanes())), rows.lanes());
  }

  private void send(Attempt attempt, List<IntentLane> lanes) {
    ClaimedAttempt.ofOpenRanges(attempt, lanes).send(store, intents, false, retry);
  }

  private static List<Intent> openIntents(List<IntentLane> lanes) {
    return lanes.stream().map(lane -> requireNonNull(lane.open())).toList();
  }
}
