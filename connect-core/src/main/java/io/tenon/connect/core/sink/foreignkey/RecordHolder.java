package io.tenon.connect.core.sink.foreignkey;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.Route;
import io.tenon.connect.core.sink.mapping.ChangeMapper;
import io.tenon.connect.core.sink.transactional.OffsetStore;
import io.tenon.connect.core.sink.watermark.WatermarkExchange;
import io.tenon.connect.core.store.TableStore;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableChangedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Finds the records of a batch whose tables a foreign key ties, and maps them to waiting records.
 */
final class RecordHolder {
  private final ChangeMapper mapper;
  private final TableStore store;
  private final OffsetStore offsets;
  private final WaitingQueues queues;
  private final WatermarkExchange exchange;
  private final Map<String, TableTies> tiesByTable = new HashMap<>();

  /** The tables that have broken a foreign key which their description did not show. */
  private final Set<String> foundTied = new HashSet<>();

  private final CaptureTimes times;
  private long sequence;

  /** The offset of each partition's latest delete of a changed key. */
  private final Map<TopicPartition, Long> keyChanges = new HashMap<>();

  // These describe the run of records that was looked at last.
  private @Nullable Route route;
  private @Nullable TableTies tiesOfRoute;

  RecordHolder(
      ChangeMapper mapper,
      TableStore store,
      OffsetStore offsets,
      WaitingQueues queues,
      CaptureTimes times,
      WatermarkExchange exchange) {
    this.mapper = mapper;
    this.store = store;
    this.offsets = offsets;
    this.queues = queues;
    this.times = times;
    this.exchange = exchange;
  }

  /**
   * Returns the batch's records that are to be held, in order. It may be called again after a
   * failure.
   */
  List<WaitingRecord> select(List<BufferedRecord> batch) {
    route = null;
    List<WaitingRecord> tied = new ArrayList<>();
    int start = 0;
    while (start < batch.size()) {
      BufferedRecord first = batch.get(start);
      TableTies home = null;
      int end = start;
      do {
        home = home == null ? tiesOf(batch.get(end)) : home;
        end++;
      } while (end < batch.size() && batch.get(end).isOfSameRecord(first));
      if (home != null && !offsets.covers(first)) {
        List<BufferedRecord> results =
            end == start + 1 ? List.of(first) : List.copyOf(batch.subList(start, end));
        WaitingRecord record = new WaitingRecord(results, ++sequence, times.next(first), home);
        record.isRepeat =
            exchange.mayBeTied(record.partition())
                && mapper.logVersions().redeliveryFilter().skips(first, home.table);
        record.isRepeat |= repeatsChangeOfKey(first);
        map(record);
        tied.add(record);
      }
      start = end;
    }
    return tied;
  }

  /** Maps all the waiting records again, because a table has been altered. */
  void remap() {
    for (List<WaitingRecord> queue : queues.parentsFirst()) {
      for (WaitingRecord record : queue) {
        map(record);
        record.home = record.changes.isEmpty() ? record.home : record.changes.get(0).ties();
      }
    }
    queues.rebuild();
  }

  /**
   * The database has refused a record that was not held for breaking a foreign key. A trigger may
   * have done that, or a key that MySQL does not show as a change of the parent table. This throws
   * {@link TableChangedException}, so that the table's records are held from now on.
   */
  void onForeignKeyViolation(BufferedRecord record) {
    Table table = mapper.tableOf(record);
    if (table != null && foundTied.add(table.name())) {
      throw new TableChangedException(table);
    }
  }

  /** The tombstone after the delete of a changed key would cascade where that delete must not. */
  private boolean repeatsChangeOfKey(BufferedRecord record) {
    if (!record.deletes) {
      return false;
    } else if (record.keyChange() != null) {
      keyChanges.put(record.route.source(), record.offset);
    }
    return !record.isChangeEvent()
        && Objects.equals(keyChanges.get(record.route.source()), record.offset - 1);
  }

  private void map(WaitingRecord record) {
    List<WaitingChange> changes = new ArrayList<>(1);
    for (BufferedRecord result : record.results) {
      if (!record.isRepeat
          && !result.isSettled()
          && result.state() != BufferedRecord.State.REJECTED) {
        try {
          mapper.map(
              result,
              change -> changes.add(WaitingChange.of(change, tiesOf(change.target().table()))));
        } catch (BadRecordException e) {
          mapper.checkTablesOnce();
          result.reject(e);
        }
      }
    }
    record.changes = List.copyOf(changes);
    record.isDetached = false;
  }

  /** Returns null unless the record is to be held. */
  private @Nullable TableTies tiesOf(BufferedRecord record) {
    if (record.route.equals(route)) {
      return tiesOfRoute;
    }
    boolean writes =
        !record.isSettled()
            && record.state() != BufferedRecord.State.REJECTED
            && !offsets.covers(record);
    Table table = writes ? mapper.tableOf(record) : null;
    if (table == null && (!writes || record.deletes)) {
      return null;
    }
    boolean tied =
        table != null
            && (!table.relatedTables().isEmpty()
                || foundTied.contains(table.name())
                || queues.hasRecordsOf(table));
    tiesOfRoute = tied ? tiesOf(requireNonNull(table)) : null;
    route = record.route;
    if (!tied) {
      exchange.noteUntied(record.route.source());
    }
    return tiesOfRoute;
  }

  @SuppressWarnings(
      "ReferenceEquality") // MySQL gives a parent the same description with a new child.
  private TableTies tiesOf(Table table) {
    TableTies ties = tiesByTable.get(table.name());
    if (ties == null || ties.table != table) {
      ties = new TableTies(table, store.foreignKeys().around(table));
      tiesByTable.put(table.name(), ties);
    }
    return ties;
  }
}
