package io.tenon.connect.core.sink.foreignkey;

import io.tenon.connect.core.table.Table;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The held records of each table, in the order of their arrival. If one record changes several
 * tables, those tables share a queue from then on, so all the changes of a row are in one queue.
 */
final class WaitingQueues {
  private final Map<String, TableQueue> byTable = new HashMap<>();

  private static final class TableQueue {
    final List<WaitingRecord> records = new ArrayList<>();
  }

  void add(WaitingRecord record) {
    TableQueue queue = byTable.computeIfAbsent(record.home.table.name(), first -> new TableQueue());
    for (WaitingChange change : record.changes) {
      if (!change.ties().equals(record.home)) {
        share(queue, change.ties().table.name());
      }
    }
    queue.records.add(record);
  }

  boolean isEmpty() {
    return byTable.isEmpty();
  }

  boolean hasRecordsOf(Table table) {
    return byTable.containsKey(table.name());
  }

  List<List<WaitingRecord>> parentsFirst() {
    return byTable.values().stream()
        .distinct()
        .map(queue -> queue.records)
        .sorted(Comparator.comparingInt(records -> records.get(0).home.depth))
        .toList();
  }

  Stream<WaitingRecord> stream() {
    return parentsFirst().stream().flatMap(List::stream);
  }

  void removeIf(Predicate<WaitingRecord> leaves) {
    byTable.values().stream().distinct().forEach(queue -> queue.records.removeIf(leaves));
    byTable.values().removeIf(queue -> queue.records.isEmpty());
  }

  /** Queues every record again, after its table or its changes have been found anew. */
  void rebuild() {
    List<WaitingRecord> all =
        stream().sorted(Comparator.comparingLong(each -> each.sequence)).toList();
    byTable.clear();
    all.forEach(this::add);
  }

  private void share(TableQueue queue, String table) {
    TableQueue other = byTable.put(table, queue);
    if (other != null && !other.equals(queue)) {
      byTable.replaceAll((name, each) -> each.equals(other) ? queue : each);
      queue.records.addAll(other.records);
      queue.records.sort(Comparator.comparingLong(record -> record.sequence));
    }
  }
}
