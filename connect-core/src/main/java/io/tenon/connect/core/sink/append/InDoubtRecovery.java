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
 * Resolves the inserts in doubt that a batch's records were part of, whichever task sent them. An
 * insert is first taken over, which fences it and needs none of its rows. If its outcome is still
 * unknown, it is completed once the batch holds the whole of a stream's range.
 */
final class InDoubtRecovery {
  private final AppendStore store;
  private final StreamStates states;
  private final Retrier retrier;
  private final Consumer<BufferedRecord> stored;

  /** The consumer is given each record whose row turns out to be in its table. */
  InDoubtRecovery(
      AppendStore store, StreamStates states, Retrier retrier, Consumer<BufferedRecord> stored) {
    this.store = store;
    this.states = states;
    this.retrier = retrier;
    this.stored = stored;
  }

  /**
   * Whether the record is in the range of an open intent, so that its row may or may not be in the
   * table.
   */
  static boolean isInDoubt(AppendStore store, StreamState stream, BufferedRecord record) {
    InsertIntent open = stream.open();
    return open != null
        && record.offset >= open.first()
        && record.offset <= open.last()
        && !store.isUnsent(open);
  }

  /**
   * Returns the changes that can be sent as new. The others are stored already, or must wait for
   * the rest of their range.
   */
  List<TableChange> resolve(List<TableChange> changes) {
    List<StreamState> streams = states.inBatch();
    if (streams.stream().noneMatch(stream -> stream.isStale() || stream.open() != null)) {
      return changes;
    }
    states.refresh(streams);
    inDoubt(changes, stream -> !stream.isTakenOver()).forEach(this::takeOver);
    inDoubt(changes, StreamState::batchCoversOpenRange).forEach(this::complete);
    List<TableChange> unsent = new ArrayList<>();
    Set<StreamState> waiting = new HashSet<>();
    for (TableChange change : changes) {
      StreamState stream = states.of(change);
      if (stream.isStored(change.record())) {
        stored.accept(change.record());
      } else if (isInDoubt(store, stream, change.record())) {
        waiting.add(stream);
      } else if (!waiting.contains(stream)) {
        unsent.add(change);
      }
    }
    return unsent;
  }

  /**
   * The changes in doubt whose streams pass the test, grouped by the insert that they were sent in.
   */
  private List<List<TableChange>> inDoubt(List<TableChange> changes, Predicate<StreamState> test) {
    Map<String, List<TableChange>> inserts = new LinkedHashMap<>();
    for (TableChange change : changes) {
      StreamState stream = states.of(change);
      if (isInDoubt(store, stream, change.record()) && test.test(stream)) {
        inserts
            .computeIfAbsent(
                store.insertOf(requireNonNull(stream.open())), insert -> new ArrayList<>())
            .add(change);
      }
    }
    return List.copyOf(inserts.values());
  }

  private void takeOver(List<TableChange> changes) {
    List<StreamState> streams = new StreamChanges(changes, states).streams();
    send(store.prepareTakeover(changes.get(0).target().table(), openIntents(streams)), streams);
  }

  private void complete(List<TableChange> changes) {
    StreamChanges rows = new StreamChanges(changes, states);
    send(store.prepareCompletion(rows.insert(), openIntents(rows.streams())), rows.streams());
  }

  private void send(FencedInsert insert, List<StreamState> streams) {
    ClaimedInsert.ofOpenRanges(insert, streams).send(store, states, false, retrier);
  }

  private static List<InsertIntent> openIntents(List<StreamState> streams) {
    return streams.stream().map(stream -> requireNonNull(stream.open())).toList();
  }
}
