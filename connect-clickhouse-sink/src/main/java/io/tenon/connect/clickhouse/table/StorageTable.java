package io.tenon.connect.clickhouse.table;

import java.util.Objects;

/**
 * One of the tables that store an insert's rows.
 *
 * @param cluster empty, unless the table is on a shard or behind a view on a shard
 * @param shard the shard's number from 1, or 0 for the server that receives the insert
 * @param direct whether the table gets the rows as they are sent, and not through a view
 */
public record StorageTable(
    TableMetadata table, String cluster, int shard, boolean direct, Deduplication deduplication) {
  /**
   * A short id of the table. Replicas share an id, and any other table gets a new id when it is
   * re-created.
   */
  public String key() {
    return Integer.toHexString(
        Objects.hash(table.isReplicated() ? "" : table.uuid(), table.name().sql(), shard));
  }

  /**
   * Whether only the server that receives the insert writes the table, so that no write outlasts
   * the sink's query.
   */
  public boolean isLocal() {
    return shard == 0 && !table.isReplicated() && !table.isDistributed();
  }

  @Override
  public String toString() {
    return table.name() + (shard == 0 ? "" : " on shard " + shard);
  }
}
