package io.tenon.connect.sql.local;

import io.tenon.connect.sql.state.ByteStore;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A store in memory, which can roll back to its last commit. */
final class MemoryByteStore implements ByteStore {
  private final NavigableMap<byte[], byte[]> entries = new TreeMap<>(Arrays::compareUnsigned);
  private final Deque<StoreEntry> undoLog = new ArrayDeque<>();

  @Override
  public byte @Nullable [] get(byte[] key) {
    return entries.get(key);
  }

  @Override
  public void put(byte[] key, byte @Nullable [] value) {
    undoLog.push(new StoreEntry(key, entries.get(key)));
    entries.compute(key, (same, former) -> value);
  }

  @Override
  public void putAll(List<StoreEntry> batch) {
    batch.forEach(entry -> put(entry.key(), entry.value()));
  }

  @Override
  public List<StoreEntry> range(byte[] from, byte[] to, int limit) {
    return entries.subMap(from, to).entrySet().stream()
        .limit(limit)
        .map(entry -> new StoreEntry(entry.getKey(), entry.getValue()))
        .toList();
  }

  void commit() {
    undoLog.clear();
  }

  void rollBack() {
    undoLog.forEach(entry -> entries.compute(entry.key(), (same, current) -> entry.value()));
    undoLog.clear();
  }
}
