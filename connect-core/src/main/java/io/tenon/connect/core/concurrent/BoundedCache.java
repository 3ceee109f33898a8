package io.tenon.connect.core.concurrent;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps the values that were used last, each for a time or for good. For use by one thread. */
public final class BoundedCache<K, V> {
  private final int maxSize;
  private final @Nullable Duration lifetime;
  private final Map<K, Loaded<V>> entries = new LinkedHashMap<>(16, 0.75f, true);

  private record Loaded<V>(V value, long nanoTime) {}

  public BoundedCache(int maxSize) {
    this(maxSize, null);
  }

  public BoundedCache(int maxSize, @Nullable Duration lifetime) {
    this.maxSize = maxSize;
    this.lifetime = lifetime;
  }

  public V get(K key, Function<K, V> loader) {
    Loaded<V> entry = entries.get(key);
    if (entry == null
        || (lifetime != null && System.nanoTime() - entry.nanoTime >= lifetime.toNanos())) {
      entry = new Loaded<>(loader.apply(key), System.nanoTime());
      entries.put(key, entry);
      if (entries.size() > maxSize) {
        entries.remove(entries.keySet().iterator().next());
      }
    }
    return entry.value;
  }
}
