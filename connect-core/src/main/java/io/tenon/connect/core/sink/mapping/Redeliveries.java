package io.tenon.connect.core.sink.mapping;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.cdc.Delivery;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.evolution.TableInDoubtException;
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
import org.jspecify.annotations.Nullable;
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
  private final boolean replays;
  private final Map<String, TableCursors> tables = new TreeMap<>();

  /** A record may be mapped several times in one attempt, and must move its cursor only once. */
  private final IdentityHashMap<BufferedRecord, Verdict> verdicts = new IdentityHashMap<>();

  private final IdentityHashMap<BufferedRecord, Action> actions = new IdentityHashMap<>();
  private final Map<String, Boolean> hasRows = new HashMap<>();
  private @Nullable BufferedRecord last;
  private boolean cannotStore;

  private record Origin(TopicPartition partition, String source) {
    String id() {
      return PREFIX + StoredJson.idOf(partition + " " + source);
    }
  }

  private record TableCursors(
      Table table, Map<String, String> stored, Map<Origin, DeliveryCursor> moving) {
    boolean isOnly(Origin origin) {
      return moving.size() == 1 && stored.keySet().stream().allMatch(origin.id()::equals);
    }
  }

  Redeliveries(TableCatalog store, boolean replays) {
    this.replays = replays;
    this.store = store;
  }

  void startAttempt() {
    tables.clear();
    hasRows.clear();
    last = null;
    // Clearing such a map walks its whole table.
    if (!verdicts.isEmpty() || !actions.isEmpty()) {
      verdicts.clear();
      actions.clear();
    }
  }

  /**
   * Judges an update that leaves a value out as unchanged. The verdict only spares a redelivered
   * update from becoming a bad record, so a login that may not store cursors does without.
   */
  Verdict ofUpdate(BufferedRecord record, Table table) {
    Delivery delivery = deliveryOf(record);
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

  /** What to do with an event of a table that has no key. */
  enum Action {
    APPLY,
    SKIP,
    /** The event starts a snapshot, whose rows replace all that the partition has written. */
    REPLACE_ROWS
  }

  /**
   * Judges an event of a table with no key, in which a repeated event would add or remove another
   * row.
   *
   * @param appliesRereads whether an offset that is read again is to be written again
   */
  Action ofKeyless(BufferedRecord record, Table table, boolean appliesRereads) {
    Delivery delivery = deliveryOf(record);
    if (delivery == null) {
      return Action.APPLY;
    }
    Action action = actions.get(record);
    if (action == null) {
      // A stage can make several records of one event.
      boolean again =
          last != null && last.isOfSameRecord(record) && last.route.equals(record.route);
      action =
          again
              ? (actions.get(last) == Action.SKIP ? Action.SKIP : Action.APPLY)
              : judge(record, delivery, table, appliesRereads);
      actions.put(record, action);
      last = record;
    }
    return action;
  }

  private Action judge(
      BufferedRecord record, Delivery delivery, Table table, boolean appliesRereads) {
    DeliveryCursor cursor;
    try {
      cursor = cursorOf(record, delivery, table);
    } catch (MisconfigurationException e) {
      throw new MisconfigurationException(
          table.name()
              + " has no key, so only a stored cursor can recognise an event that Debezium sends"
              + " twice: "
              + e.getMessage()
              + RowAssemblers.OR_INSERT,
          e);
    }
    TableCursors all = requireNonNull(tables.get(table.name()));
    boolean replaces = cursor.repeatsSnapshot(delivery, record.offset);
    if (replaces
        && !(cursor.hasOnlySnapshots() && all.isOnly(originOf(record, delivery)))
        && hasRows(table)) {
      throw new TableInDoubtException(
          table,
          record,
          "Debezium has started another snapshot, whose rows would be added to those in "
              + table.name()
              + ", which has no key. If the snapshot covers the whole table, run TRUNCATE TABLE "
              + table.name()
              + " and restart the task");
    }
    Verdict verdict = cursor.next(delivery, record.offset);
    if (verdict == Verdict.REREAD && !table.relatedTables().isEmpty()) {
      // The record has waited for a foreign key, and the cursor is rightly at the later ones.
      return cursor.restartedSnapshotAt(record.offset) ? Action.REPLACE_ROWS : Action.APPLY;
    } else if (verdict == Verdict.REREAD && (appliesRereads || !hasRows(table))) {
      cursor = cursor.restarted();
      all.moving.put(originOf(record, delivery), cursor);
      verdict = cursor.next(delivery, record.offset);
    }
    if (verdict != Verdict.NEW) {
      return Action.SKIP;
    }
    return replaces ? Action.REPLACE_ROWS : Action.APPLY;
  }

  /** A dead letter is always behind the cursors, and yet has never been written. */
  private @Nullable Delivery deliveryOf(BufferedRecord record) {
    return replays ? null : record.delivery();
  }

  private boolean hasRows(Table table) {
    return hasRows.computeIfAbsent(table.name(), name -> store.hasRows(table));
  }

  private static Origin originOf(BufferedRecord record, Delivery delivery) {
    return new Origin(record.route.source(), delivery.event().name());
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
        originOf(record, delivery),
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
