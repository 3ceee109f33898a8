package io.tenon.connect.transforms.lookup.store;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.transforms.lookup.config.TopicLookupOptions;
import io.tenon.connect.transforms.lookup.config.TopicTableOptions;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** A store on the heap, up to a limit. */
public final class MemoryStore implements KeyValueStore {
  private static final int TREE_NODE_BYTES = 40;

  private final TopicTableOptions options;
  private final NavigableMap<byte[], byte[]> ordered = new TreeMap<>(Arrays::compareUnsigned);
  private ByteHashTable rows = new ByteHashTable();
  private long orderedBytes;

  public MemoryStore(TopicTableOptions options) {
    this.options = options;
  }

  @Override
  public boolean isReady() {
    return true;
  }

  @Override
  public void open() {}

  @Override
  public byte @Nullable [] get(byte[] key) {
    return key[0] == ROW ? rows.get(key) : ordered.get(key);
  }

  @Override
  public void scan(byte[] from, BiPredicate<byte[], byte[]> visitor) {
    for (Map.Entry<byte[], byte[]> entry : ordered.tailMap(from, true).entrySet()) {
      if (!visitor.test(entry.getKey(), entry.getValue())) {
        return;
      }
    }
  }

  @Override
  @SuppressWarnings("ByteBufferBackingArray") // Each key wraps a whole array.
  public void write(Map<ByteBuffer, byte @Nullable []> changes) {
    changes.forEach((key, value) -> write(key.array(), value));
    if (bytes() > options.maxBytes()) {
      throw new MisconfigurationException(
          options
              + " takes more than "
              + options.maxBytes()
              + " bytes of memory; set store=rocksdb, or raise "
              + TopicLookupOptions.MAX_BYTES);
    }
  }

  @Override
  public long bytes() {
    return rows.bytes() + orderedBytes;
  }

  @Override
  public void clear() {
    rows = new ByteHashTable();
    ordered.clear();
    orderedBytes = 0;
  }

  @Override
  public void close() {
    clear();
  }

  private void write(byte[] key, byte @Nullable [] value) {
    if (key[0] != ROW) {
      orderedBytes +=
          weight(key, value)
              - weight(key, value == null ? ordered.remove(key) : ordered.put(key, value));
    } else if (value == null) {
      rows.remove(key);
    } else {
      rows.put(key, value);
    }
  }

  private static long weight(byte[] key, byte @Nullable [] value) {
    return value == null
        ? 0
        : TREE_NODE_BYTES + ByteHashTable.weight(key) + ByteHashTable.weight(value);
  }
}
