package io.tenon.connect.core.concurrent;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.tenon.connect.core.time.Clock;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Builds Caffeine caches that do their maintenance on the calling thread. Caffeine's default is the
 * JVM's common pool, whose threads outlive a plugin and could keep its class loader reachable.
 *
 * <p>The function that loads a value must not use the cache that called it.
 */
public final class Caches {
  private Caches() {}

  public static Caffeine<Object, Object> builder() {
    return Caffeine.newBuilder().executor(Runnable::run);
  }

  public static <K, V> Cache<K, V> bounded(int maxSize) {
    return builder().maximumSize(maxSize).build();
  }

  /** An entry expires {@code lifetime} after it was loaded, or never if that is null. */
  public static <K, V> Cache<K, V> bounded(int maxSize, @Nullable Duration lifetime, Clock clock) {
    return lifetime == null
        ? bounded(maxSize)
        : builder().maximumSize(maxSize).expireAfterWrite(lifetime).ticker(clock::nanoTime).build();
  }
}
