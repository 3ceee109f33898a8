package io.tenon.connect.core.join.cache;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.tenon.connect.core.concurrent.Caches;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.value.Keys;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Caches the rows that were looked up. A failed load stores nothing, so an outage is never cached
 * as a miss. Caffeine keeps an entry until it is too old to be served even in an outage, so this
 * class decides whether an entry has expired.
 */
final class PartialCache implements LookupTable {
  /**
   * After a failed query, expired rows are served without trying the table again. That lasts this
   * long, or four times as long as the query took if that is longer.
   */
  private static final long MIN_BACKOFF_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final LookupTable table;
  private final LookupMetrics metrics;
  private final Clock clock;
  private final boolean cachesMisses;
  private final long maxRows;
  private final long afterWrite;
  private final long afterAccess;
  private final long maxStale;
  private final Cache<Object, Entry> entries;
  private final SharedLoads<List<@Nullable Object[]>> loads = new SharedLoads<>();
  private volatile long serveStaleUntil;

  /**
   * Whether Caffeine is told of each hit, which makes a hit about a fifth slower. It needs to know
   * only to expire unused rows, and to choose the rows to evict once the cache is nearly full.
   */
  private volatile boolean recordsHits;

  private static final class Entry {
    final List<@Nullable Object[]> rows;
    final long loadedAt;
    volatile long usedAt;

    Entry(List<@Nullable Object[]> rows, long now) {
      this.rows = rows;
      loadedAt = now;
      usedAt = now;
    }
  }

  PartialCache(LookupTable table, PartialCacheOptions options, LookupMetrics metrics, Clock clock) {
    this.table = new MeteredTable(table, metrics);
    this.metrics = metrics;
    this.clock = clock;
    cachesMisses = options.cachesMisses();
    maxRows = options.maxRows();
    recordsHits = options.afterAccess() != null;
    maxStale = options.maxStale().toNanos();
    serveStaleUntil = clock.nanoTime();

    Caffeine<Object, Entry> builder =
        Caches.builder()
            .maximumWeight(maxRows)
            .ticker(clock::nanoTime)
            .weigher((Object key, Entry entry) -> Math.max(1, entry.rows.size()));
    afterWrite =
        limit(
            options.afterWrite(), life -> builder.expireAfterWrite(life.plus(options.maxStale())));
    afterAccess =
        limit(
            options.afterAccess(),
            life -> builder.expireAfterAccess(life.plus(options.maxStale())));
    Cache<Object, Entry> built = builder.build();
    entries = built;
    metrics.cachedRows =
        () -> {
          built.cleanUp();
          return rowsIn(built);
        };
  }

  @Override
  public Signature signature() {
    return table.signature();
  }

  @Override
  public List<List<@Nullable Object[]>> find(List<Object[]> keys, long missAgeMs) {
    long now = clock.nanoTime();

    List<List<@Nullable Object[]>> found = new ArrayList<>(keys.size());
    Map<Object, Object[]> missing = new LinkedHashMap<>();
    for (Object[] key : keys) {
      Object identity = Keys.identity(key);
      List<@Nullable Object[]> rows = fresh(identity, now, missAgeMs);
      found.add(rows);
      if (rows == null) {
        missing.put(identity, key);
      }
    }
    if (missing.isEmpty()) {
      metrics.hits.add(keys.size());
      return found;
    }
    List<List<@Nullable Object[]>> known =
        now - serveStaleUntil < 0 ? withStale(keys, found, now) : List.of();
    if (!known.isEmpty()) {
      return known;
    }
    try {
      return withLoaded(keys, found, missing, missAgeMs);
    } catch (OutageException e) {
      serveStaleUntil =
          clock.nanoTime() + Math.max(MIN_BACKOFF_NANOS, 4 * (clock.nanoTime() - now));
      known = withStale(keys, found, clock.nanoTime());
      if (known.isEmpty()) {
        throw e;
      }
      return known;
    }
  }

  private @Nullable List<@Nullable Object[]> fresh(Object identity, long now, long missAgeMs) {
    Entry entry =
        recordsHits
            ? entries.getIfPresent(identity)
            : entries.policy().getIfPresentQuietly(identity);
    if (entry == null
        || nanosSinceExpiry(entry, now) >= 0
        || (entry.rows.isEmpty()
            && now - entry.loadedAt >= TimeUnit.MILLISECONDS.toNanos(missAgeMs))) {
      return null;
    }
    if (afterAccess != Long.MAX_VALUE) {
      entry.usedAt = now;
    }
    return entry.rows;
  }

  /** Negative while the entry has not expired. */
  private long nanosSinceExpiry(Entry entry, long now) {
    return Math.max(
        Math.max(0, now - entry.loadedAt) - afterWrite,
        Math.max(0, now - entry.usedAt) - afterAccess);
  }

  private List<List<@Nullable Object[]>> withLoaded(
      List<Object[]> keys,
      List<List<@Nullable Object[]>> found,
      Map<Object, Object[]> missing,
      long missAgeMs) {
    int[] queried = {0};
    Map<Object, List<@Nullable Object[]>> loaded =
        loads.load(
            missing.keySet(),
            identities -> {
              Map<Object, List<@Nullable Object[]>> rows = new HashMap<>(2 * identities.size());
              queried[0] += load(identities, missing, missAgeMs, rows);
              return rows;
            });
    for (int i = 0; i < keys.size(); i++) {
      if (found.get(i) == null) {
        found.set(i, requireNonNull(loaded.get(Keys.identity(keys.get(i)))));
      }
    }
    metrics.hits.add(keys.size() - (long) queried[0]);
    return found;
  }

  /**
   * Loads keys, and returns how many of them needed a query. Another task may have cached the rest
   * since this task missed them.
   */
  private int load(
      List<Object> identities,
      Map<Object, Object[]> keys,
      long missAgeMs,
      Map<Object, List<@Nullable Object[]>> into) {
    long now = clock.nanoTime();
    List<Object> wanted = new ArrayList<>(identities.size());
    for (Object identity : identities) {
      List<@Nullable Object[]> rows = fresh(identity, now, missAgeMs);
      if (rows == null) {
        wanted.add(identity);
      } else {
        into.put(identity, rows);
      }
    }
    List<List<@Nullable Object[]>> found =
        wanted.isEmpty()
            ? List.of()
            : table.find(wanted.stream().map(keys::get).toList(), missAgeMs);
    serveStaleUntil = now;
    for (int i = 0; i < wanted.size(); i++) {
      List<@Nullable Object[]> rows = List.copyOf(found.get(i));
      into.put(wanted.get(i), rows);
      if (cachesMisses || !rows.isEmpty()) {
        entries.put(wanted.get(i), new Entry(rows, now));
      } else {
        entries.invalidate(wanted.get(i));
      }
    }
    if (!recordsHits && rowsIn(entries) >= maxRows - maxRows / 4) {
      recordsHits = true;
    }
    return wanted.size();
  }

  /**
   * Answers the leading keys from fresh or expired rows, and stops at the first key that needs a
   * query. An expired miss is never served.
   */
  private List<List<@Nullable Object[]>> withStale(
      List<Object[]> keys, List<List<@Nullable Object[]>> found, long now) {
    List<List<@Nullable Object[]>> known = new ArrayList<>();
    for (int i = 0; i < keys.size(); i++) {
      Entry entry = found.get(i) == null ? entries.getIfPresent(Keys.identity(keys.get(i))) : null;
      if (found.get(i) != null) {
        metrics.hits.increment();
        known.add(found.get(i));
      } else if (entry != null
          && !entry.rows.isEmpty()
          && nanosSinceExpiry(entry, now) < maxStale) {
        metrics.staleHits.increment();
        known.add(entry.rows);
      } else {
        break;
      }
    }
    return known;
  }

  private static long rowsIn(Cache<Object, Entry> cache) {
    return cache.policy().eviction().orElseThrow().weightedSize().orElseThrow();
  }

  private static long limit(@Nullable Duration life, Consumer<Duration> setter) {
    if (life == null) {
      return Long.MAX_VALUE;
    }
    setter.accept(life);
    return life.toNanos();
  }
}
