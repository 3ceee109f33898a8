package io.tenon.connect.core.sink.mapping;

import io.tenon.connect.core.cdc.Delivery;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.store.TableCatalog;
import io.tenon.connect.core.store.VersionStore;
import io.tenon.connect.core.store.VersionUpdate;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.version.RedeliveredOffsets;
import io.tenon.connect.core.version.StoredJson;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the events that Debezium sends again after a crash, for tables that foreign keys tie. Other
 * tables can take such a copy, since the copies that follow put its row right. But here it would
 * set one row back among others that have moved on: its parent may be gone, its unique value taken,
 * or its delete may cascade to children that came later.
 *
 * <p>Each table and partition has its {@link RedeliveredOffsets}, stored as the cursors of {@link
 * LogVersions} are.
 */
public final class RedeliveryFilter {
  private static final Logger LOG = LoggerFactory.getLogger(RedeliveryFilter.class);
  private static final String PREFIX = "redelivered ";

  private final TableCatalog store;
  private final Map<String, TableOffsets> tables = new TreeMap<>();

  /** The partitions that have had a plain row, whose tombstones are therefore not Debezium's. */
  private final Set<TopicPartition> plain = new HashSet<>();

  private boolean cannotStore;

  private record TableOffsets(
      Table table,
      Map<String, VersionStore.Entry> stored,
      Map<TopicPartition, RedeliveredOffsets> moving) {}

  RedeliveryFilter(TableCatalog store) {
    this.store = store;
  }

  void startAttempt() {
    tables.clear();
  }

  /** Call this once in an attempt for each record of a partition, in order. */
  public boolean skips(BufferedRecord record, Table table) {
    try {
      return !cannotStore && isCopy(record, table);
    } catch (MisconfigurationException e) {
      LOG.warn("Events that Debezium sends again may break foreign keys: {}", e.getMessage());
      cannotStore = true;
      return false;
    }
  }

  /** The cursors that this attempt has moved. */
  List<VersionUpdate.Cursors> moved() {
    List<VersionUpdate.Cursors> moved = new ArrayList<>();
    for (TableOffsets table : tables.values()) {
      List<VersionStore.Entry> entries = new ArrayList<>();
      table.moving.forEach(
          (partition, offsets) -> {
            VersionStore.Entry stored = table.stored.get(idOf(partition));
            if (offsets.revision() > (stored == null ? 0 : stored.revision())) {
              entries.add(
                  new VersionStore.Entry(idOf(partition), offsets.revision(), offsets.text()));
            }
          });
      if (!entries.isEmpty()) {
        moved.add(new VersionUpdate.Cursors(table.table, entries));
      }
    }
    return moved;
  }

  private boolean isCopy(BufferedRecord record, Table table) {
    TopicPartition partition = record.route.source();
    Delivery delivery = record.delivery();
    if (!record.isChangeEvent()
        && !record.deletes
        && record.state() != BufferedRecord.State.REJECTED) {
      plain.add(partition);
      return false;
    } else if (!record.isChangeEvent()) {
      return record.deletes
          && !plain.contains(partition)
          && (!tables.isEmpty() || store.versions().exists())
          && offsetsOf(table, partition).coversTombstoneAt(record.offset);
    } else if (delivery == null) {
      return false;
    }
    plain.remove(partition);
    RedeliveredOffsets offsets = offsetsOf(table, partition);
    if (record.truncated() != null && record.keyless() != null && !record.keyless().inOrder()) {
      // The other partitions have agreed on this truncate. It may be a copy from another of them,
      // and then only the copies that follow it bring back the rows that it removes.
      offsets.restart();
    }
    return offsets.next(delivery, record.offset);
  }

  private RedeliveredOffsets offsetsOf(Table table, TopicPartition partition) {
    TableOffsets all = tables.computeIfAbsent(table.name(), name -> load(table));
    return all.moving.computeIfAbsent(
        partition,
        first -> {
          VersionStore.Entry stored = all.stored.get(idOf(partition));
          return stored == null
              ? new RedeliveredOffsets()
              : RedeliveredOffsets.parse(stored.state());
        });
  }

  private TableOffsets load(Table table) {
    Map<String, VersionStore.Entry> stored = new HashMap<>();
    store.versions().cursors(table).forEach(entry -> stored.put(entry.id(), entry));
    return new TableOffsets(table, stored, new HashMap<>());
  }

  private static String idOf(TopicPartition partition) {
    return PREFIX + StoredJson.idOf(partition.toString());
  }
}
