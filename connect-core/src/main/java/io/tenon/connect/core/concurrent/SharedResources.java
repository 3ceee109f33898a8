package io.tenon.connect.core.concurrent;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Reference-counted resources that the tasks of a worker share. A resource is opened for its first
 * lease, and closed with its last.
 */
public final class SharedResources<K, V> {
  @GuardedBy("this")
  private final Map<K, Entry<V>> entries = new HashMap<>();

  private final Consumer<V> closer;

  /** One user's reference to a shared resource. It must be closed exactly once. */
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

  /**
   * Makes later leases of this key open a new resource. The retired resource stays open until its
   * existing leases are closed.
   */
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
