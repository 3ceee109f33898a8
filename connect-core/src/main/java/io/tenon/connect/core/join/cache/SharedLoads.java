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

/** Loads keys for many tasks at once, so that a key that several of them miss is loaded by one. */
final class SharedLoads<V> {
  private final Map<Object, CompletableFuture<Map<Object, V>>> running = new ConcurrentHashMap<>();

  /**
   * The value of each key. The loader gets those that no other thread is loading. It runs before
   * this thread waits for any other, so no two can wait for each other.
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

  /** An outage is everyone's. Any other failure may be of a key that the others do not have. */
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

  /** The other thread's query has a deadline. */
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
