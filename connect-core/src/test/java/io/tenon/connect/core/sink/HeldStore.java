package io.tenon.connect.core.sink;

import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.progress.WaitReason;
import io.tenon.connect.core.store.DeleteMarkerStore;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.store.StoredOffset;
import io.tenon.connect.core.store.TableStore;
import io.tenon.connect.core.store.VersionUpdate;
import io.tenon.connect.core.table.ForeignKeyCatalog;
import io.tenon.connect.core.table.Table;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.TopicPartition;

/** A store of one table, keyed by a number, whose writes wait for the test. */
public final class HeldStore extends FixedTable implements TableStore {
  private final BlockingQueue<List<Object>> writes = new LinkedBlockingQueue<>();
  private final Semaphore finishes = new Semaphore(0);

  public HeldStore(Table table) {
    super(table);
  }

  /** Waits for a write to begin, and returns its keys. */
  List<Object> nextWrite() throws InterruptedException {
    return writes.poll(10, TimeUnit.SECONDS);
  }

  void finishWrites(int count) {
    finishes.release(count);
  }

  @Override
  public List<StoredOffset> offsets(Collection<TopicPartition> partitions) {
    throw new UnsupportedOperationException();
  }

  @Override
  public ForeignKeyCatalog foreignKeys() {
    return null;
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
  public WaitReason explainWait(Thread waiter, String table) {
    return WaitReason.slowStatement("the test holds it");
  }
}
