package io.tenon.connect.jdbc.source;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Makes a table's pages into records, and keeps the offset of the last. */
final class TableFeed {
  private final TableId id;
  private final Outlet outlet;
  private final SourceMetrics metrics;
  private final Map<String, String> partition;
  private @Nullable Map<String, ?> offset;
  private @Nullable Map<String, ?> sentOffset;
  private List<SourceRecord> batch = new ArrayList<>();

  /** The offset is null in {@code bulk} mode, and stays so. */
  TableFeed(TableId id, Outlet outlet, SourceMetrics metrics, @Nullable Map<String, ?> offset) {
    this.id = id;
    this.outlet = outlet;
    this.metrics = metrics;
    this.offset = offset;
    sentOffset = offset;
    partition = SourceOffsets.partitions(id, offset == null).get(0);
  }

  @Nullable Map<String, ?> offset() {
    return offset;
  }

  /**
   * Of rows that share a position, only the last carries it, so that a crash repeats and never
   * skips.
   */
  void send(
      Page page, Pager pager, TablePlan plan, SourceOffsets offsets, @Nullable KnownKeys known) {
    RowRecords records = plan.records();
    page.forEach(
        outlet::isOpen,
        (row, next) -> {
          List<Object> position = pager.positionOf(row);
          if (offset != null
              && (next == null
                  || plan.order().unique()
                  || !position.equals(pager.positionOf(next)))) {
            offset = offsets.offset(position);
          }
          @Nullable Object[] key = records.keyParts(row);
          if (known != null) {
            known.mark(key, key.length);
          }
          add(plan, key, records.value(row), pager.batch());
        });
    metrics.read.add(page.rows());
    flush();
  }

  void sendTombstones(KnownKeys known, TablePlan plan, int batchSize) {
    known.sweep(key -> add(plan, key, null, batchSize));
    flush();
  }

  private void add(TablePlan plan, @Nullable Object[] key, @Nullable Struct value, int batchSize) {
    if (value == null) {
      metrics.tombstones.increment();
    }
    batch.add(
        new SourceRecord(
            partition,
            offset,
            plan.topic(),
            null,
            plan.records().keySchema(),
            plan.records().key(key),
            value == null ? null : value.schema(),
            value));
    if (batch.size() >= batchSize) {
      flush();
    }
  }

  private void flush() {
    outlet.send(id, batch, sentOffset);
    sentOffset = offset;
    batch = new ArrayList<>();
  }
}
