package io.tenon.connect.sql.streams;

import io.tenon.connect.core.concurrent.SharedResources;
import io.tenon.connect.sql.state.HeapBudget;
import org.rocksdb.Cache;
import org.rocksdb.LRUCache;
import org.rocksdb.RocksDB;
import org.rocksdb.WriteBufferManager;

/**
 * The memory of a worker's stores. One half is RocksDB's cache, to which its write buffers, indexes
 * and filters are charged. The other half is heap, for the fragments' caches and combiners.
 */
final class StateMemory {
  private static final SharedResources<Long, StateMemory> BY_SIZE =
      new SharedResources<>(StateMemory::close);

  /** The share of the cache in which indexes and filters outlast blocks of data. */
  private static final double INDEX_SHARE = 0.5;

  final HeapBudget heap;
  final Cache blockCache;
  final WriteBufferManager writeBuffers;

  private StateMemory(long bytes) {
    RocksDB.loadLibrary();
    heap = new HeapBudget(Math.min(bytes / 2, Runtime.getRuntime().maxMemory() / 4));
    blockCache = new LRUCache(bytes / 2, -1, false, INDEX_SHARE);
    writeBuffers = new WriteBufferManager(bytes / 4, blockCache);
  }

  static SharedResources.Lease<StateMemory> lease(long bytes) {
    return BY_SIZE.lease(bytes, () -> new StateMemory(bytes));
  }

  private void close() {
    writeBuffers.close();
    blockCache.close();
  }
}
