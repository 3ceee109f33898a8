package io.tenon.connect.core.version;

import io.tenon.connect.core.store.AppendStore;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.store.TableStore;
import io.tenon.connect.core.store.VersionUpdate;
import io.tenon.connect.core.table.Table;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;

/**
 * Remembers which dead letters have been replayed into each table. The entries belong to the table
 * and not to a connector, so they outlive the connector that replayed them.
 */
public interface ReplayLog {
  /**
   * One dead letter that a table has had.
   *
   * @param id at most 64 characters
   * @param position where the record was first read, for people who read the log
   */
  record Replayed(Table table, String id, String position) {}

  /** Those of the IDs that the table has had. */
  Set<String> replayed(Table table, Collection<String> ids);

  /** A store that keeps such a log. */
  interface Keeper {
    ReplayLog replays();
  }

  /** The log of an {@link AppendStore}. */
  interface AfterRows extends ReplayLog {
    void add(List<Replayed> entries);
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
     *
     * @return false if the log has one of the entries already. Nothing is written then
     */
    boolean write(
        Set<TopicPartition> partitions, Function<List<ConnectorOffset>, ReplayWrite> plan);
  }
}
