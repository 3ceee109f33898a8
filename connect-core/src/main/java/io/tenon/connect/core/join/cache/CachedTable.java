package io.tenon.connect.core.join.cache;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.join.JoinOptions;
import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.time.Clock;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table behind the cache that {@code lookup.cache} chooses, with the lookup's metrics. Many tasks
 * may use it at once. The table's signature must not change, since cached rows would not follow it.
 */
public final class CachedTable implements LookupTable, AutoCloseable {
  private final LookupMetrics metrics;
  private final LookupTable cache;

  /**
   * Publishes the metrics, and makes no query.
   *
   * @param name the table's name in the metrics
   * @param table must be a {@link ScannableTable} for a FULL cache
   * @param loadTimeout how long a task waits while another makes the first load of a FULL cache
   */
  public CachedTable(
      String name,
      LookupTable table,
      CacheOptions options,
      JoinOptions.Matches matches,
      Duration loadTimeout,
      Clock clock) {
    metrics = new LookupMetrics(clock);
    if (options instanceof FullCacheOptions full) {
      if (!(table instanceof ScannableTable scannable)) {
        throw new OptionException(CacheOptions.CACHE, name + " cannot be read whole; use PARTIAL");
      }
      cache = new FullCache(scannable, full, matches.rowsNeeded(), loadTimeout, metrics, clock);
    } else if (options instanceof PartialCacheOptions partial) {
      cache = new PartialCache(table, partial, metrics, clock);
    } else {
      cache = new MeteredTable(table, metrics);
    }
    metrics.group.publishInstance("lookup", "table", name);
  }

  /** The metrics that a cached table has, each with the value zero. */
  public static MetricGroup metricsTemplate(Clock clock) {
    return new LookupMetrics(clock).group;
  }

  public MetricGroup metrics() {
    return metrics.group;
  }

  @Override
  public Signature signature() {
    return cache.signature();
  }

  @Override
  public List<List<@Nullable Object[]>> find(List<Object[]> keys, long missAgeMs) {
    return cache.find(keys, missAgeMs);
  }

  /** Unregisters the metrics and stops any reloads. The table behind the cache stays open. */
  @Override
  public void close() {
    metrics.group.close();
    if (cache instanceof FullCache full) {
      full.close();
    }
  }
}
