package io.tenon.connect.core.sink;

import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.progress.WaitReason;
import io.tenon.connect.core.store.DeleteMarkerStore;
import io.tenon.connect.core.store.KeyChangeStore;
import io.tenon.connect.core.store.PartitionStore;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.store.StoredOffset;
import io.tenon.connect.core.store.TableStore;
import io.tenon.connect.core.store.VersionUpdate;
import io.tenon.connect.core.table.ColumnChange;
import io.tenon.connect.core.table.ColumnDefinitions;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableName;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.TopicPartition;

/** A store of one table, keyed by a number, whose writes wait for the test. */
public final class HeldStore implements TableStore {
  private final BlockingQueue<List<Object>> writes = new LinkedBlockingQueue<>();
  private final Semaphore finishes = new Semaphore(0);

  private final Table table;

  public HeldStore(Table table) {
    this.table = table;
  }

  /** Waits for a write to begin, and returns its keys. */
  List<Object> nextWrite() throws InterruptedException {
    return writes.poll(10, TimeUnit.SECONDS);
  }

  void finishWrites(int count) {
    finishes.release(count);
  }

  @Override
  public Table describe(TableName name) {
    return table;
  }

  @Override
  public List<StoredOffset> offsets(Collection<TopicPartition> partitions) {
    throw new UnsupportedOperationException();
  }

  @Override
  public DeleteMarkerStore versions() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void write(
      List<StatementBatch> batches, List<StoredOffset.Move> moves, VersionUpdate versions) {
    writes.add(batches.stream().flatMap(step -> step.rows().stream()).map(row -> row[0]).toList());
    try {
      finishes.acquire();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new OutageException("interrupted", e);
    }
  }

  @Override
  public void checkUnchanged(Table table) {}

  @Override
  public void create(
      TableName name, List<NewColumn> columns, List<String> key, boolean forUpserts) {
    throw new UnsupportedOperationException();
  }

  @Override
  public ColumnDefinitions definitions(Table table) {
    return new FixedColumns();
  }

  @Override
  public void alter(Table table, ColumnChange change) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean hasRows(Table table) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void addColumns(Table table, List<NewColumn> columns) {
    throw new UnsupportedOperationException();
  }

  @Override
  public PartitionStore partitions() {
    throw new UnsupportedOperationException();
  }

  @Override
  public WaitReason explainWait(Thread waiter, String table) {
    return WaitReason.slowStatement("the test holds it");
  }

  @Override
  public void abort() {}

  @Override
  public void close() {}

  @Override
  public KeyChangeStore keyChanges() {
    throw new UnsupportedOperationException();
  }
}
