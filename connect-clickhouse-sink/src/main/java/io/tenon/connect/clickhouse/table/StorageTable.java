package io.tenon.connect.clickhouse.table;

import java.util.Objects;

/**
 * A table in which an insert's rows come to rest.
 *
 * @param cluster empty, unless the table is on a shard or behind a view there
 * @param shard its number from 1, or 0 on the server that takes the insert
 * @param direct whether it gets the rows as they are sent, and not through a view
 */
public record StorageTable(
    TableMetadata table, String cluster, int shard, boolean direct, Deduplication deduplication) {
  /** A short name that a table which is created anew does not have. Replicas share theirs. */
  public String key() {
    return Integer.toHexString(
        Objects.hash(table.isReplicated() ? "" : table.uuid(), table.name().sql(), shard));
  }

  /** Whether no other server writes it, and so no insert into it outlasts the sink's query. */
  public boolean isLocal() {
    return shard == 0 && !table.isReplicated() && !table.isDistributed();
  }

  @Override
  public String toString() {
    return table.name() + (shard == 0 ? "" : " on shard " + shard);
  }
}
