package io.tenon.connect.core.sink.writer;

import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.sink.buffer.RecordBuffer;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.time.Clock;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** What became of a task's records. Each is counted once, when it is committed or reported. */
public final class SinkMetrics {
  public final MetricGroup group = new MetricGroup();
  public final LongAdder retries = group.counter("retries", "Tries that met an outage");

  public final LongAdder filtered =
      group.counter("records-filtered", "Records that a stage dropped");
  private final LongAdder written = group.counter("rows-written", "Inserts and upserts sent");
  private final LongAdder deleted = group.counter("rows-deleted", "Deletes sent");
  private final LongAdder merged =
      group.counter("records-merged", "Changes that a later one replaced");
  public final LongAdder skipped =
      group.counter(
          "records-skipped",
          "Deletes that were not applied, changes older than a delete, and records that were stored"
              + " already");
  public final LongAdder rejected = group.counter("records-rejected", "Bad records");

  private final LongAdder batches = group.counter("batches-written", "Transactions committed");
  private final AtomicLong latestSize =
      group.latest("latest-batch-size", "The records of the last transaction");
  private final AtomicLong latestTime =
      group.latest("latest-write-time-ms", "The time of the last transaction");
  private final LongAdder writeNanos = new LongAdder();

  public final MetricsByTable tables;

  public SinkMetrics(RecordBuffer buffer, Clock clock) {
    tables = new MetricsByTable(buffer, clock);
    group.gauge(
        "write-time-ms",
        "The time of all committed transactions",
        () -> TimeUnit.NANOSECONDS.toMillis(writeNanos.sum()));
    group.gauge("buffered-bytes", "The estimated size of the unwritten records", buffer::bytes);
  }

  public void committed(
      List<StatementBatch> batches, int changes, int skippedRecords, int rejectedRecords) {
    int rows = 0;
    for (StatementBatch batch : batches) {
      int deletes = batch.kind().removesRows() ? batch.rows().size() : 0;
      count(batch.table(), batch.rows().size(), deletes);
      rows += batch.rows().size();
    }
    // An update that changes its key counts as one change, and writes two rows.
    merged.add(Math.max(0, changes - rows));
    skipped.add(skippedRecords);
    rejected.add(rejectedRecords);
  }

  /** The rows are those of one insert, and so of one table. */
  public void appended(List<TableChange> rows, int changes) {
    long deletes = rows.stream().filter(row -> row.kind().removesRows()).count();
    count(rows.get(0).target().table(), rows.size(), deletes);
    merged.add((long) changes - rows.size());
  }

  public void wrote(int records, long nanos) {
    batches.increment();
    latestSize.set(records);
    latestTime.set(TimeUnit.NANOSECONDS.toMillis(nanos));
    writeNanos.add(nanos);
  }

  private void count(Table table, long rows, long deletes) {
    written.add(rows - deletes);
    deleted.add(deletes);
    TableMetrics ofTable = tables.of(table);
    ofTable.written.add(rows - deletes);
    ofTable.deleted.add(deletes);
  }
}
