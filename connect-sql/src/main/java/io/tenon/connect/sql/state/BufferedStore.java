package io.tenon.connect.sql.state;

import io.tenon.connect.sql.state.HeapBudget.HeapShare;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Holds the writes to a store until the next commit, and shows them to every read. The store then
 * gets each key once and in order, and never sees a new key that has been deleted again.
 */
public final class BufferedStore implements ByteStore {
  private static final int ENTRY_BYTES = 140;
  private static final int WRITE_BATCH = 2048;

  private final ByteStore store;
  private final HeapShare heap;
  private final NavigableMap<byte[], BufferedWrite> writes = new TreeMap<>(Arrays::compareUnsigned);
  private long heapBytes;

  /** The last key that the store was found to lack. A write of it often follows. */
  private byte @Nullable [] lastAbsent;

  /** The flag says that the store is known to lack the key. */
  @SuppressWarnings("ArrayRecordComponent")
  private record BufferedWrite(byte @Nullable [] value, boolean isNew) {}

  public BufferedStore(ByteStore store, HeapShare heap) {
    this.store = store;
    this.heap = heap;
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    BufferedWrite write = writes.get(key);
    if (write != null) {
      return write.value;
    }
    byte[] stored = store.get(key);
    lastAbsent = stored == null ? key : lastAbsent;
    return stored;
  }

  @Override
  public void put(byte[] key, byte @Nullable [] value) {
    writes.compute(
        key,
        (same, former) -> {
          boolean isNew = former == null ? Arrays.equals(key, lastAbsent) : former.isNew;
          BufferedWrite write = isNew && value == null ? null : new BufferedWrite(value, isNew);
          count(sizeOf(key, write) - sizeOf(key, former));
          return write;
        });
  }

  /** Adds a key that has no value now. */
  public void putNew(byte[] key, byte @Nullable [] value) {
    BufferedWrite write = new BufferedWrite(value, true);
    BufferedWrite delete = writes.put(key, write);
    if (delete != null) {
      writes.put(key, new BufferedWrite(value, false));
    }
    count(sizeOf(key, write) - sizeOf(key, delete));
  }

  @Override
  public void putAllNew(List<StoreEntry> entries) {
    entries.forEach(entry -> putNew(entry.key(), entry.value()));
  }

  @Override
  public void putAll(List<StoreEntry> entries) {
    entries.forEach(entry -> put(entry.key(), entry.value()));
  }

  @Override
  public List<StoreEntry> range(byte[] from, byte[] to, int limit) {
    List<StoreEntry> found = new ArrayList<>();
    byte[] next = from;
    while (found.size() < limit) {
      List<StoreEntry> page = store.range(next, to, limit);
      byte[] end = page.size() < limit ? to : StateFormat.successor(page.get(limit - 1).key());
      merge(page, writes.subMap(next, end), found, limit);
      if (page.size() < limit) {
        break;
      }
      next = end;
    }
    return found;
  }

  /** Passes the writes on to the store. */
  public void flush() {
    List<StoreEntry> batch = new ArrayList<>();
    for (Map.Entry<byte[], BufferedWrite> write : writes.entrySet()) {
      batch.add(new StoreEntry(write.getKey(), write.getValue().value));
      if (batch.size() == WRITE_BATCH) {
        store.putAll(batch);
        batch = new ArrayList<>();
      }
    }
    store.putAll(batch);
    writes.clear();
    lastAbsent = null;
    count(-heapBytes);
  }

  /** Adds the entries of one range in order. A write takes the place of its key's stored entry. */
  private static void merge(
      List<StoreEntry> stored,
      SortedMap<byte[], BufferedWrite> written,
      List<StoreEntry> found,
      int limit) {
    int next = 0;
    for (Map.Entry<byte[], BufferedWrite> write : written.entrySet()) {
      while (next < stored.size()
          && Arrays.compareUnsigned(stored.get(next).key(), write.getKey()) <= 0) {
        StoreEntry entry = stored.get(next++);
        if (found.size() < limit && !Arrays.equals(entry.key(), write.getKey())) {
          found.add(entry);
        }
      }
      if (found.size() == limit) {
        return;
      } else if (write.getValue().value != null) {
        found.add(new StoreEntry(write.getKey(), write.getValue().value));
      }
    }
    found.addAll(stored.subList(next, Math.min(stored.size(), next + limit - found.size())));
  }

  private static long sizeOf(byte[] key, @Nullable BufferedWrite write) {
    return write == null
        ? 0
        : (long) ENTRY_BYTES + key.length + (write.value == null ? 0 : write.value.length);
  }

  private void count(long bytes) {
    heapBytes += bytes;
    heap.add(bytes);
  }
}
