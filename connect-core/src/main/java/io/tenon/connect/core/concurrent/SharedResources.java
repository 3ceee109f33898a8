package io.tenon.connect.core.concurrent;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Things that the tasks of a worker share: opened by their first user, closed with their last. */
public final class SharedResources<K, V> {
  private final Map<K, Entry<V>> entries = new HashMap<>();
  private final Consumer<V> closer;

  /** One user's hold on a shared thing, to be closed once. */
  public interface Lease<V> extends AutoCloseable {
    V get();

    /** Whether the resource was opened for this lease. */
    boolean isFirst();

    @Override
    void close();
  }

  private static final class Entry<V> {
    final V value;
    int users;

    Entry(V value) {
      this.value = value;
    }
  }

  public SharedResources(Consumer<V> closer) {
    this.closer = closer;
  }

  /** The opener runs under a lock that all keys share, so it must not wait for a server. */
  public synchronized Lease<V> lease(K key, Supplier<V> opener) {
    Entry<V> entry = entries.computeIfAbsent(key, absent -> new Entry<>(opener.get()));
    boolean first = entry.users++ == 0;
    return new Lease<>() {
      @Override
      public V get() {
        return entry.value;
      }

      @Override
      public boolean isFirst() {
        return first;
      }

      @Override
      public void close() {
        if (release(key, entry)) {
          closer.accept(entry.value);
        }
      }
    };
  }

  /** Later users get a new one. This one is closed with the last of those that have it. */
  public synchronized void retire(K key, V value) {
    entries.computeIfPresent(key, (same, entry) -> entry.value.equals(value) ? null : entry);
  }

  private synchronized boolean release(K key, Entry<V> entry) {
    if (--entry.users == 0) {
      entries.remove(key, entry);
    }
    return entry.users == 0;
  }
}
