package io.tenon.connect.clickhouse.table;

import io.tenon.connect.clickhouse.connection.ClickHouseSession;
import io.tenon.connect.core.failure.MisconfigurationException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All the tables that an insert into one table writes to: the table itself or its shards, and the
 * targets of materialized views. The layout decides which evidence can resolve an insert in doubt.
 *
 * @param sharding null unless the table is Distributed and the user may see its shards
 * @param hasConstraintBehindAView whether any table behind a view has a constraint, even a table
 *     that stores nothing
 * @param partitionsByClock whether a row may go to another partition if it is sent at another time
 * @param hidden the tables that views write to and that the user may not see
 */
public record StorageLayout(
    List<StorageTable> storages,
    @Nullable Sharding sharding,
    boolean hasConstraintBehindAView,
    boolean partitionsByClock,
    List<ClickHouseTableName> hidden) {
  private static final String OR_AT_LEAST_ONCE = ", or set delivery.guarantee=at_least_once";

  /**
   * Throws {@link MisconfigurationException} if {@code exactlyOnce} is set and the layout cannot
   * guarantee it.
   */
  public static StorageLayout read(
      TableMetadata table, ClickHouseSession session, boolean exactlyOnce) {
    SystemTables system = new SystemTables(session);
    Sharding sharding = table.isDistributed() ? shardingOf(table, session, exactlyOnce) : null;
    List<StorageTable> storages = new ArrayList<>();
    List<ClickHouseTableName> hidden = new ArrayList<>();
    List<TableMetadata> here = system.reachedFrom(table, hidden::add);
    for (int i = sharding == null ? 0 : 1; i < here.size(); i++) {
      storages.add(
          new StorageTable(
              here.get(i), "", 0, i == 0, deduplication(here.get(i), system, exactlyOnce)));
    }
    for (Sharding.Shard shard : sharding == null ? List.<Sharding.Shard>of() : sharding.shards()) {
      String cluster = sharding == null ? "" : sharding.cluster();
      SystemTables remote = system.onShard(cluster, shard.number());
      List<TableMetadata> there = remote.reachedFrom(shard.table(), hidden::add);
      for (int i = 0; i < there.size(); i++) {
        Deduplication tokens = deduplication(there.get(i), remote, exactlyOnce);
        storages.add(new StorageTable(there.get(i), cluster, shard.number(), i == 0, tokens));
      }
    }
    boolean constrained =
        storages.stream().anyMatch(each -> !each.direct() && each.table().hasConstraints());
    boolean byClock = partitionsByClock(table, storages);
    storages.removeIf(storage -> storage.table().storesNothing());
    StorageLayout layout = new StorageLayout(storages, sharding, constrained, byClock, hidden);
    if (exactlyOnce) {
      storages.forEach(layout::requireExactlyOnce);
    }
    return layout;
  }

  private static boolean partitionsByClock(TableMetadata target, List<StorageTable> reached) {
    boolean viewReadsClock =
        reached.stream()
            .map(StorageTable::table)
            .anyMatch(
                each ->
                    each.engine().equals("MaterializedView")
                        && !each.isDeterministic(each.definition()));
    return reached.stream()
        .filter(each -> !each.table().partitionKey().isEmpty())
        .anyMatch(
            each ->
                !each.table().isDeterministic(each.table().partitionKey())
                    || !target.isDeterministic(each.table().partitionKey())
                    || (viewReadsClock && !each.direct()));
  }

  private static Deduplication deduplication(
      TableMetadata table, SystemTables system, boolean matters) {
    return matters ? Deduplication.of(table, system) : Deduplication.NONE;
  }

  private static @Nullable Sharding shardingOf(
      TableMetadata table, ClickHouseSession session, boolean required) {
    try {
      return Sharding.read(table, session);
    } catch (MisconfigurationException e) {
      if (required) {
        throw new MisconfigurationException(e.getMessage() + OR_AT_LEAST_ONCE, e);
      }
      return null;
    }
  }

  private void requireExactlyOnce(StorageTable storage) {
    TableMetadata table = storage.table();
    if (table.engine().equals("Buffer")) {
      throw new MisconfigurationException(
          storage
              + " is a Buffer, which loses the rows that it has acknowledged if its server is"
              + " killed; write to the table behind it"
              + OR_AT_LEAST_ONCE);
    } else if (sharding == null) {
      return;
    }
    // One shard can store its rows while another fails. Only a deduplication token then keeps the
    // retry from duplicating them.
    if (!table.isMergeTree()) {
      throw new MisconfigurationException(
          storage
              + " is a "
              + table.engine()
              + ", and exactly_once needs MergeTrees behind a Distributed table; write to another"
              + " table"
              + OR_AT_LEAST_ONCE);
    } else if (storage.deduplication().window() == 0) {
      throw new MisconfigurationException(
          storage
              + " has no deduplication window, which exactly_once needs behind a Distributed table;"
              + " on each shard run "
              + Deduplication.alterFor(table));
    } else if (storage.shard() > 0
        && !table.isReplicated()
        && sharding.shards().get(storage.shard() - 1).replicas() > 1) {
      throw new MisconfigurationException(
          storage
              + " is not replicated, though its shard has several servers, so they could come to"
              + " hold different rows; give it a Replicated engine"
              + OR_AT_LEAST_ONCE);
    }
  }

  /** Whether one server alone stores the rows, in tables that the user can see. */
  public boolean isLocal() {
    return sharding == null
        && hidden.isEmpty()
        && storages.stream().allMatch(StorageTable::isLocal);
  }

  /** The tables that get the rows as they are sent: one, or one on each shard, or none. */
  public List<StorageTable> direct() {
    return storages.stream().filter(StorageTable::direct).toList();
  }

  public List<StorageTable> behindViews() {
    return storages.stream().filter(storage -> !storage.direct()).toList();
  }

  public boolean hasViews() {
    return !hidden.isEmpty() || !behindViews().isEmpty();
  }

  /** Whether the direct tables keep rows unaltered, so that a search can find them. */
  public boolean keepsRowsAsSent() {
    return !direct().isEmpty()
        && direct().stream().allMatch(each -> each.table().keepsRowsAsSent());
  }

  /** Equal for two layouts only if they send the same rows of an insert to the same shards. */
  public String routingDigest() {
    return sharding == null ? "" : Integer.toHexString(sharding.routing().hashCode());
  }

  /** The smallest deduplication window of any of the tables, or 0 if a table is hidden. */
  public long deduplicationWindow() {
    return hidden.isEmpty()
        ? storages.stream().mapToLong(each -> each.deduplication().window()).min().orElse(0)
        : 0;
  }

  /**
   * Whether one insert may hold several streams. After a rebalance a task may have only some of
   * those streams, and then cannot use the insert's deduplication token. So each stream gets its
   * own insert if the tables have a deduplication window and the rows alone could not resolve a
   * doubt.
   */
  public boolean sharesInserts() {
    return deduplicationWindow() == 0
        || (isLocal() && !hasViews() && (keepsRowsAsSent() || collapsesDuplicates()));
  }

  public boolean collapsesDuplicates() {
    return !hasViews() && direct().stream().allMatch(each -> each.table().collapsesDuplicates());
  }
}
