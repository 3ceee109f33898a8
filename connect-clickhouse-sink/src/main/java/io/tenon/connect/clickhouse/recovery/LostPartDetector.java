package io.tenon.connect.clickhouse.recovery;

import io.tenon.connect.clickhouse.state.BlockWatermarks;
import io.tenon.connect.clickhouse.state.BlockWatermarks.Watermark;
import io.tenon.connect.clickhouse.table.StorageLayout;
import io.tenon.connect.clickhouse.table.StorageTable;
import io.tenon.connect.clickhouse.table.TableMetadata;
import io.tenon.connect.core.failure.MisconfigurationException;
import java.util.HashMap;
import java.util.Map;

/**
 * Detects that a server has restarted without the last insert that it acknowledged. A power cut can
 * do that to a table that lacks {@code fsync_after_insert}. The insert's intent is already done, so
 * its rows would be lost silently. The sign is that the table's highest block number is no higher
 * than it was before that insert.
 */
final class LostPartDetector {
  /** Each table's watermark from just before its last acknowledged insert. */
  private final Map<String, Watermark> acknowledged = new HashMap<>();

  void acknowledged(StorageLayout layout, BlockWatermarks before) {
    for (StorageTable storage : layout.direct()) {
      TableMetadata table = storage.table();
      Watermark watermark = before.of(storage);
      if (watermark != null
          && watermark.isKnown()
          && storage.isLocal()
          && table.engine().equals("MergeTree")
          && table.ttlRules().isEmpty()) {
        acknowledged.put(storage.key(), watermark);
      }
    }
  }

  void requireNoLostPart(StorageLayout layout, BlockWatermarks now) {
    for (StorageTable storage : layout.direct()) {
      Watermark before = acknowledged.get(storage.key());
      Watermark watermark = now.of(storage);
      if (before != null
          && watermark != null
          && watermark.hasRestartedSince(before)
          && watermark.block() <= before.block()) {
        throw new MisconfigurationException(
            "the server has restarted, and "
                + storage
                + " lacks the last insert that it acknowledged. If the rows were removed on"
                + " purpose, restart the task. Otherwise the server has lost them, as it can in a"
                + " power cut: give the table fsync_after_insert = 1, find the last records that it"
                + " has, and set the connector's offsets back to them through Connect's REST API");
      }
    }
  }
}
