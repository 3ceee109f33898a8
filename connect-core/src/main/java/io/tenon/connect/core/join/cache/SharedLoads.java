package io.tenon.connect.core.join.cache;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.OutageException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import org.apache.kafka.connect.errors.ConnectException;

/**
 * Coalesces concurrent loads, so that a key that several tasks miss at once is loaded only once.
 */
final class SharedLoads<V> {
  private final Map<Object, CompletableFuture<Map<Object, V>>> running = new ConcurrentHashMap<>();

  /**
   * Returns the value of each key. The loader gets the keys that no other thread is loading. A
   * thread finishes that load before it waits for another thread's, so two threads cannot deadlock.
   */
  Map<Object, V> load(Collection<Object> keys, Function<List<Object>, Map<Object, V>> loader) {
    CompletableFuture<Map<Object, V>> own = new CompletableFuture<>();
    List<Object> claimed = new ArrayList<>();
    Map<Object, CompletableFuture<Map<Object, V>>> awaited = new HashMap<>();
    for (Object key : keys) {
      CompletableFuture<Map<Object, V>> other = running.putIfAbsent(key, own);
      if (other == null) {
        claimed.add(key);
      } else {
        awaited.put(key, other);
      }
    }
    Map<Object, V> loaded = run(own, claimed, loader);
    if (awaited.isEmpty()) {
      return loaded;
    }
    Map<Object, V> all = new HashMap<>(loaded);
    awaited.forEach((key, other) -> all.compute(key, (same, none) -> await(other).get(key)));
    List<Object> left = awaited.keySet().stream().filter(key -> !all.containsKey(key)).toList();
    if (!left.isEmpty()) {
      all.putAll(loader.apply(left));
    }
    return all;
  }

  /**
   * An outage is passed on to the waiting threads. Any other failure may be caused by a key that
   * they do not need, so they load their own keys again.
   */
  private Map<Object, V> run(
      CompletableFuture<Map<Object, V>> own,
      List<Object> claimed,
      Function<List<Object>, Map<Object, V>> loader) {
    Map<Object, V> loaded = Map.of();
    try {
      loaded = claimed.isEmpty() ? loaded : loader.apply(claimed);
      return loaded;
    } catch (OutageException e) {
      own.completeExceptionally(e);
      throw e;
    } finally {
      claimed.forEach(running::remove);
      own.complete(loaded);
    }
  }

  /** Needs no timeout, because the other thread's query has its own. */
  private Map<Object, V> await(CompletableFuture<Map<Object, V>> other) {
    try {
      return other.get();
    } catch (ExecutionException e) {
      throw new OutageException(String.valueOf(requireNonNull(e.getCause()).getMessage()), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ConnectException("Interrupted while another task was looking a key up", e);
    }
  }
}
