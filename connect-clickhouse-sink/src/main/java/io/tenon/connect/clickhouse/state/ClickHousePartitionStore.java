package io.tenon.connect.clickhouse.state;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.clickhouse.config.ClickHouseSinkOptions;
import io.tenon.connect.clickhouse.config.ServerSettings;
import io.tenon.connect.clickhouse.connection.ClickHouseSession;
import io.tenon.connect.clickhouse.table.SystemTables;
import io.tenon.connect.core.store.InsertIntent;
import io.tenon.connect.core.store.PartitionStore;
import io.tenon.connect.core.store.StoredPartition;
import io.tenon.connect.core.store.StoredPartition.History;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a {@link PartitionRow} in the state table for each consumed partition. The row's topic ID
 * shows when a topic has been re-created. Its generation makes the versions of records after a
 * reset outrank the rows from before the reset.
 *
 * <p>This class has its own session, because the task's thread uses it while the writer thread
 * inserts.
 */
public final class ClickHousePartitionStore implements PartitionStore, AutoCloseable {
  private final ClickHouseSinkOptions options;
  private final ClickHouseSession session;
  private final IntentTable table;

  // The state as it was loaded. New rows are numbered from this state, so a task that stalls after
  // loading cannot overwrite a newer row.
  private final Map<TopicPartition, String> topicIds = new HashMap<>();
  private final Map<TopicPartition, PartitionRow> rows = new HashMap<>();
  private final Map<TopicPartition, List<InsertIntent>> intents = new HashMap<>();

  /**
   * The partition rows of all connectors, because one connector may take over a table from another.
   */
  private List<PartitionRow> rowsOfAllConnectors = List.of();

  public ClickHousePartitionStore(ClickHouseSinkOptions options) {
    this.options = options;
    session = new ClickHouseSession(options.connection().withShortTimeouts());
    table =
        new IntentTable(
            options,
            session,
            new SystemTables(session),
            new ServerSettings(session, options.connection().settings(), true));
  }

  @Override
  public List<StoredPartition> load(Map<TopicPartition, String> ids) {
    topicIds.clear();
    rows.clear();
    intents.clear();
    topicIds.putAll(ids);
    for (InsertIntent intent : table.ofConnector()) {
      TopicPartition partition =
          new TopicPartition(intent.stream().topic(), intent.stream().partition());
      if (PartitionRow.isPartitionRow(intent)) {
        rows.put(partition, PartitionRow.of(intent));
      } else {
        intents.computeIfAbsent(partition, first -> new ArrayList<>()).add(intent);
      }
    }
    rowsOfAllConnectors =
        options.appends().versionsFromKafka()
            ? table.ofTarget(PartitionRow.TARGET).stream().map(PartitionRow::of).toList()
            : List.of();
    return ids.keySet().stream().map(this::stored).toList();
  }

  @Override
  public void restart(List<Restart> restarts) {
    Map<TopicPartition, VersionBase> bases = new HashMap<>();
    restarts.forEach(restart -> bases.put(restart.partition(), baseAfter(restart)));
    List<InsertIntent> changes = new ArrayList<>();
    for (TopicPartition partition : bases.keySet()) {
      intents.getOrDefault(partition, List.of()).forEach(intent -> changes.add(intent.reset()));
      PartitionRow row = next(partition, requireNonNull(bases.get(partition)), false);
      changes.add(row.asIntent());
      rows.put(partition, row);
    }
    table.store(changes);
  }

  @Override
  public Map<TopicPartition, VersionBase> confirm() {
    Map<TopicPartition, VersionBase> bases = new HashMap<>();
    List<InsertIntent> changes = new ArrayList<>();
    for (TopicPartition partition : topicIds.keySet()) {
      PartitionRow row = rows.get(partition);
      VersionBase base = row == null ? VersionBase.NONE : row.base();
      if (base.plainUpTo() == 0) {
        base = new VersionBase(Math.max(base.generation(), highestGeneration()), 0);
      }
      bases.put(partition, base);
      if (row != null && !row.confirmed() && row.base().equals(base)) {
        changes.add(row.asIntent().finished());
      } else if (row == null || !row.base().equals(base)) {
        changes.add(next(partition, base, true).asIntent());
      }
    }
    if (!changes.isEmpty()) {
      table.store(changes);
    }
    return bases;
  }

  @Override
  public void close() {
    session.close();
  }

  private StoredPartition stored(TopicPartition partition) {
    PartitionRow row = rows.get(partition);
    if (row != null && !row.isOf(topicIdOf(partition))) {
      return new StoredPartition(partition, History.OF_ANOTHER_TOPIC, -1);
    }
    List<InsertIntent> written =
        intents.getOrDefault(partition, List.of()).stream()
            .filter(intent -> intent.last() >= 0)
            .toList();
    if (written.isEmpty() || !options.appends().keepsIntents()) {
      return new StoredPartition(
          partition, connectorHasWritten(partition) ? History.UNREAD : History.NONE, -1);
    } else if (row == null) {
      return new StoredPartition(partition, History.UNCONFIRMED, -1);
    }
    long next =
        written.stream()
            .mapToLong(intent -> intent.done() ? intent.last() + 1 : intent.first())
            .max()
            .orElseThrow();
    return new StoredPartition(partition, History.CONFIRMED, next);
  }

  /**
   * Whether the connector has written anything since it was created or reset. Upserts leave no
   * intents, so for them the confirmed partition rows are the evidence. Rows for other partitions
   * of the same topic do not count, because another task may have just written those during the
   * connector's first start.
   */
  private boolean connectorHasWritten(TopicPartition partition) {
    boolean hasAppended =
        options.appends().keepsIntents()
            && intents.values().stream()
                .flatMap(List::stream)
                .anyMatch(intent -> intent.last() >= 0);
    if (hasAppended || !options.appends().versionsFromKafka()) {
      return hasAppended;
    }
    return rows.values().stream()
        .filter(PartitionRow::confirmed)
        .anyMatch(
            row ->
                row.partition().equals(partition)
                    || !row.partition().topic().equals(partition.topic())
                    || !row.isOf(topicIdOf(partition)));
  }

  /**
   * The version base after a restart. The records that follow must outrank every stored row,
   * whatever their timestamps. All partitions of one reset arrive at the same generation, whichever
   * tasks restart them and in whatever order.
   */
  private VersionBase baseAfter(Restart restart) {
    PartitionRow row = rows.get(restart.partition());
    if (!options.appends().versionsFromKafka()) {
      return row == null ? VersionBase.NONE : row.base();
    } else if (keepsPlainOffsets(restart, row)) {
      return new VersionBase(0, restart.topicPartitions());
    }
    String id = topicIdOf(restart.partition());
    // A new connector may take a table over from another.
    long generation =
        highestGeneration() + (rows.isEmpty() && !rowsOfAllConnectors.isEmpty() ? 1 : 0);
    if (row != null) {
      generation = Math.max(generation, row.base().generation() + (row.confirmed() ? 1 : 0));
    }
    for (PartitionRow other : rowsOfAllConnectors) {
      if (other.partition().topic().equals(restart.partition().topic()) && !other.isOf(id)) {
        generation = Math.max(generation, other.base().generation() + 1);
      }
    }
    return new VersionBase(generation, 0);
  }

  /**
   * Whether the partition goes on using plain offsets as versions. Release 0.1.0 stored plain
   * offsets, and committed with no metadata. During a rolling upgrade a partition can move back to
   * a worker of that release, whose changes would lose against any higher versions. So a partition
   * that is taken over from 0.1.0 keeps plain offsets until its topic changes.
   */
  private boolean keepsPlainOffsets(Restart restart, @Nullable PartitionRow row) {
    TopicPartition partition = restart.partition();
    if (!restart.offsetIsForeign() || !options.sink().upserts()) {
      return false;
    } else if (row != null) {
      return row.isOf(topicIdOf(partition)) && row.base().plainUpTo() == restart.topicPartitions();
    }
    return rowsOfAllConnectors.stream()
        .filter(other -> other.partition().topic().equals(partition.topic()))
        .allMatch(other -> other.isOf(topicIdOf(partition)) && other.base().plainUpTo() > 0);
  }

  private long highestGeneration() {
    return rowsOfAllConnectors.stream().mapToLong(row -> row.base().generation()).max().orElse(0);
  }

  private PartitionRow next(TopicPartition partition, VersionBase base, boolean confirmed) {
    PartitionRow before = rows.get(partition);
    return new PartitionRow(
        partition,
        before == null ? 1 : before.sequence() + 1,
        topicIdOf(partition),
        base,
        confirmed);
  }

  private String topicIdOf(TopicPartition partition) {
    return requireNonNull(topicIds.get(partition));
  }
}
