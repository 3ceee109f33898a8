package io.tenon.connect.core.sink.buffer;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/**
 * A task's limit on buffered bytes. Apart from each task's own limit, all the sink tasks of a
 * worker share a quarter of the heap equally, so that no number of connectors can exhaust the heap.
 */
public final class HeapQuota implements LongSupplier, AutoCloseable {
  private static final long POOL = Runtime.getRuntime().maxMemory() / 4;
  private static final Set<HeapQuota> OPEN = ConcurrentHashMap.newKeySet();

  private final long ownLimit;

  public HeapQuota(long ownLimit) {
    this.ownLimit = ownLimit;
    OPEN.add(this);
  }

  @Override
  public long getAsLong() {
    return Math.min(ownLimit, POOL / Math.max(1, OPEN.size()));
  }

  @Override
  public void close() {
    OPEN.remove(this);
  }
}
