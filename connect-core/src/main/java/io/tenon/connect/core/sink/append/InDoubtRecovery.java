package io.tenon.connect.core.sink.append;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.store.AppendStore;
import io.tenon.connect.core.store.FencedInsert;
import io.tenon.connect.core.store.InsertIntent;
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
final class InDoubtRecovery {
  private final AppendStore store;
  private final StreamStates intents;
  private final Retrier retry;
  private final Consumer<BufferedRecord> stored;

  /** The consumer is given each event whose row turns out to be in its table. */
  InDoubtRecovery(
      AppendStore store, StreamStates intents, Retrier retry, Consumer<BufferedRecord> stored) {
    this.store = store;
    this.intents = intents;
    this.retry = retry;
    this.stored = stored;
  }

  /** Whether the event is in an open range, which may or may not be in the table. */
  static boolean isInDoubt(AppendStore store, StreamState lane, BufferedRecord event) {
    InsertIntent open = lane.open();
    return open != null
        && event.offset >= open.first()
        && event.offset <= open.last()
        && !store.isUnsent(open);
  }

  /** Returns the changes that can be sent as new. The others are stored, or have to wait. */
  List<TableChange> settle(List<TableChange> changes) {
    List<StreamState> lanes = intents.inBatch();
    if (lanes.stream().noneMatch(lane -> lane.isStale() || lane.open() != null)) {
      return changes;
    }
    intents.refresh(lanes);
    inDoubt(changes, lane -> !lane.isTakenOver()).forEach(this::takeOver);
    inDoubt(changes, StreamState::isGathered).forEach(this::complete);
    List<TableChange> unsent = new ArrayList<>();
    Set<StreamState> waiting = new HashSet<>();
    for (TableChange change : changes) {
      StreamState lane = intents.of(change);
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
  private List<List<TableChange>> inDoubt(List<TableChange> changes, Predicate<StreamState> test) {
    Map<String, List<TableChange>> inserts = new LinkedHashMap<>();
    for (TableChange change : changes) {
      StreamState lane = intents.of(change);
      if (isInDoubt(store, lane, change.event()) && test.test(lane)) {
        inserts
            .computeIfAbsent(
                store.insertOf(requireNonNull(lane.open())), insert -> new ArrayList<>())
            .add(change);
      }
    }
    return List.copyOf(inserts.values());
  }

  private void takeOver(List<TableChange> changes) {
    List<StreamState> lanes = new StreamChanges(changes, intents).lanes();
    send(store.prepareTakeover(changes.get(0).target().table(), openIntents(lanes)), lanes);
  }

  private void complete(List<TableChange> changes) {
    StreamChanges rows = new StreamChanges(changes, intents);
    send(store.prepareCompletion(rows.insert(), openIntents(rows.lanes())), rows.lanes());
  }

  private void send(FencedInsert attempt, List<StreamState> lanes) {
    ClaimedInsert.ofOpenRanges(attempt, lanes).send(store, intents, false, retry);
  }

  private static List<InsertIntent> openIntents(List<StreamState> lanes) {
    return lanes.stream().map(lane -> requireNonNull(lane.open())).toList();
  }
}
