package io.tenon.connect.core.join.cache;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.time.Clock;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** The metrics of one shared table, under Flink's names. */
final class LookupMetrics {
  final MetricGroup group = new MetricGroup();
  final LongAdder hits = group.counter("hitCount", "Lookups that the cache answered");
  final LongAdder misses = group.counter("missCount", "Lookups that the database answered");
  final LongAdder staleHits =
      group.counter("staleHitCount", "Lookups that got an expired row in an outage");
  volatile LongSupplier cachedRows = () -> 0;
  final AtomicLong cachedBytes =
      group.latest("numCachedBytes", "The estimated size of a FULL cache");

  private final LongAdder loads = group.counter("loadCount", "Queries that were answered");
  private final LongAdder failures = group.counter("numLoadFailures", "Queries that failed");
  private final AtomicLong latestLoad =
      group.latest("latestLoadTime", "The time of the last answered query, in ms");

  private final Clock clock;

  LookupMetrics(Clock clock) {
    this.clock = clock;
    group.gauge(
        "numCachedRecords",
        "Rows and remembered misses in the cache",
        () -> cachedRows.getAsLong());
  }

  /** Counts and times one query. A query that is rejected for a bad key is not a load failure. */
  <T> T load(Supplier<T> query) {
    long start = clock.nanoTime();
    try {
      T result = query.get();
      loads.increment();
      latestLoad.set(TimeUnit.NANOSECONDS.toMillis(clock.nanoTime() - start));
      return result;
    } catch (RuntimeException | Error e) {
      failures.add(e instanceof BadRecordException ? 0 : 1);
      throw e;
    }
  }
}
