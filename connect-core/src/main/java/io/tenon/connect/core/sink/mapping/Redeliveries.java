package io.tenon.connect.core.sink.mapping;

import io.tenon.connect.core.cdc.Delivery;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.store.TableCatalog;
import io.tenon.connect.core.store.VersionStore;
import io.tenon.connect.core.store.VersionUpdate;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.version.DeliveryCursor;
import io.tenon.connect.core.version.DeliveryCursor.Verdict;
import io.tenon.connect.core.version.StoredJson;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Judges whether Debezium has sent an event before, with a {@link DeliveryCursor} for each table
 * and partition. Only the records that have a {@link Delivery} move the cursors, which are stored
 * as those of {@link LogVersions} are.
 */
final class Redeliveries {
  private static final Logger LOG = LoggerFactory.getLogger(Redeliveries.class);
  private static final String PREFIX = "delivery ";

  private final TableCatalog store;
  private final Map<String, TableCursors> tables = new TreeMap<>();

  /** A record may be mapped several times in one attempt, and must move its cursor only once. */
  private final IdentityHashMap<BufferedRecord, Verdict> verdicts = new IdentityHashMap<>();

  private boolean cannotStore;

  private record Origin(TopicPartition partition, String source) {
    String id() {
      return PREFIX + StoredJson.idOf(partition + " " + source);
    }
  }

  private record TableCursors(
      Table table, Map<String, String> stored, Map<Origin, DeliveryCursor> moving) {}

  Redeliveries(TableCatalog store) {
    this.store = store;
  }

  void startAttempt() {
    tables.clear();
    if (!verdicts.isEmpty()) {
      verdicts.clear();
    }
  }

  /**
   * Judges an update that leaves a value out as unchanged. The verdict only spares a redelivered
   * update from becoming a bad record, so a login that may not store cursors does without.
   */
  Verdict ofUpdate(BufferedRecord record, Table table) {
    Delivery delivery = record.delivery();
    if (delivery == null || cannotStore) {
      return Verdict.NEW;
    }
    try {
      return verdicts.computeIfAbsent(
          record, same -> cursorOf(record, delivery, table).next(delivery, record.offset));
    } catch (MisconfigurationException e) {
      LOG.warn(
          "An update that Debezium sends again after its row's delete will be a bad record: {}",
          e.getMessage());
      cannotStore = true;
      return Verdict.NEW;
    }
  }

  /** The cursors that this attempt has moved. */
  List<VersionUpdate.Cursors> moved() {
    List<VersionUpdate.Cursors> moved = new ArrayList<>();
    for (TableCursors cursors : tables.values()) {
      List<VersionStore.Entry> entries =
          cursors.moving.entrySet().stream()
              .map(
                  each ->
                      new VersionStore.Entry(
                          each.getKey().id(), each.getValue().revision(), each.getValue().text()))
              .filter(entry -> !entry.state().equals(cursors.stored.get(entry.id())))
              .toList();
      if (!entries.isEmpty()) {
        moved.add(new VersionUpdate.Cursors(cursors.table, entries));
      }
    }
    return moved;
  }

  private DeliveryCursor cursorOf(BufferedRecord record, Delivery delivery, Table table) {
    TableCursors cursors = tables.computeIfAbsent(table.name(), name -> load(table));
    return cursors.moving.computeIfAbsent(
        new Origin(record.route.source(), delivery.event().name()),
        origin -> {
          String stored = cursors.stored.get(origin.id());
          return stored == null ? new DeliveryCursor() : DeliveryCursor.parse(stored);
        });
  }

  private TableCursors load(Table table) {
    Map<String, String> stored = new HashMap<>();
    for (VersionStore.Entry entry : store.versions().cursors(table)) {
      if (entry.id().startsWith(PREFIX)) {
        stored.put(entry.id(), entry.state());
      }
    }
    return new TableCursors(table, stored, new HashMap<>());
  }
}
