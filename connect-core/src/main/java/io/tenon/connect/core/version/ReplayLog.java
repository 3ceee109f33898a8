package io.tenon.connect.core.version;

import io.tenon.connect.core.store.AppendStore;
import io.tenon.connect.core.store.FencedException;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.store.TableStore;
import io.tenon.connect.core.store.VersionStore;
import io.tenon.connect.core.store.VersionUpdate;
import io.tenon.connect.core.table.Table;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Remembers which dead letters have been replayed into each table. The entries belong to the table
 * and not to a connector, so they outlive the connector that replayed them.
 *
 * <p>A replay plans from what it has read of the log, which another replay could make untrue. So
 * each table's log has a revision, and each write raises it by compare-and-set. A write throws
 * {@link FencedException} if another has come since this replay began to {@link #watch} the table.
 */
public interface ReplayLog {

  /**
   * One dead letter that a table has had.
   *
   * @param id at most 64 characters
   * @param position where the record was first read, such as {@code orders-3@1042}
   */
  record Replayed(Table table, String id, String position) {

    /**
     * The stored form of these, by table. They are sorted, so all replays lock tables in one order.
     */
    public static Map<Table, List<VersionStore.Entry>> byTable(List<Replayed> replayed) {
      Map<Table, List<VersionStore.Entry>> entries =
          new TreeMap<>(Comparator.comparing(Table::name));
      for (Replayed each : replayed) {
        entries
            .computeIfAbsent(each.table, first -> new ArrayList<>())
            .add(new VersionStore.Entry(each.id, 1, each.position));
      }
      return entries;
    }
  }

  /** Notes the table's revision. Call this before reading anything that a write is planned from. */
  void watch(Table table);

  /** Those of the IDs that the table has had. */
  Set<String> replayed(Table table, Collection<String> ids);

  /** The table's next entries in the order of their IDs, or its first if the ID is null. */
  List<VersionStore.Entry> entriesAfter(Table table, @Nullable String id, int limit);

  Map<TopicPartition, PrunedRange> prunedRanges(Table table);

  /** Stores the ranges, and removes the entries of these IDs, which the ranges cover. */
  void prune(Table table, List<PrunedRange> ranges, List<String> ids);

  /** A store that keeps such a log. */
  interface Keeper {
    ReplayLog replays();
  }

  /** The log of an {@link AppendStore}. */
  interface AfterRows extends ReplayLog {

    /**
     * Call this before rows are sent. It fences other replays, and the store accepts this one's
     * rows until another does the same.
     */
    void take(Table table);

    /** If this is fenced, the rows count as unwritten, and are planned again. */
    void add(Table table, List<VersionStore.Entry> entries);
  }

  /** The log of a {@link TableStore}, whose entries are committed together with their rows. */
  interface WithRows extends ReplayLog {
    /**
     * The first offset of a partition that a connector has not written, or -1 if Kafka's decides.
     *
     * @param hasWaiting whether earlier offsets are unwritten too, because they wait for a foreign
     *     key
     */
    record ConnectorOffset(
        String connector, TopicPartition partition, long next, boolean hasWaiting) {}

    /** All that one transaction writes. */
    record ReplayWrite(
        List<StatementBatch> batches, VersionUpdate versions, List<Replayed> entries) {}

    /** The offsets that any connector has stored for these partitions. */
    List<ConnectorOffset> offsets(Set<TopicPartition> partitions);

    /**
     * Locks every connector's offsets of these partitions, has the write planned from them, and
     * commits it. No connector can write a record of those partitions between the plan and the
     * commit. It throws as {@link TableStore#write} does.
     */
    void write(Set<TopicPartition> partitions, Function<List<ConnectorOffset>, ReplayWrite> plan);
  }
}
