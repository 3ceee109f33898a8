package io.tenon.connect.transforms.lookup;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.transforms.lookup.config.TopicTableOptions;
import io.tenon.connect.transforms.lookup.store.KeyValueStore;
import io.tenon.connect.transforms.lookup.table.ObservedColumns;
import io.tenon.connect.transforms.lookup.table.RowFinder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The state that a table's update thread shares with the tasks: the rows, whether they may be read,
 * and the metrics.
 */
final class TableState {
  /**
   * If the update thread makes no progress for this long, waiting tasks treat that as an outage.
   */
  private static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(10);

  private static final Duration POLL_INTERVAL = Duration.ofMillis(5);

  final MetricGroup metrics = new MetricGroup();
  final AtomicLong rows = metrics.latest("rows", "The rows held, or with a history their versions");
  final AtomicLong bytes = metrics.latest("bytes", "What they take of the heap, or of the disk");
  final AtomicLong lag = metrics.latest("lag", "The topic's offsets that have not been read");
  final AtomicLong loadTime =
      metrics.latest("load-time-ms", "How long the last load or resumption took");
  final LongAdder rebuilds =
      metrics.counter("rebuilds", "Times that the store had to be thrown away");
  final LongAdder skipped =
      metrics.counter("rows-skipped", "Bad table records that were passed over");
  final LongAdder hits = metrics.counter("lookups-matched", "Lookups that found a row");
  final LongAdder misses = metrics.counter("lookups-unmatched", "Lookups that found none");
  final LongAdder beforeHistory =
      metrics.counter(
          "lookups-before-history", "Those of them whose record is older than the history");

  private final Clock clock;
  private final ReadWriteLock lock = new ReentrantReadWriteLock();
  private @Nullable View view;
  private volatile long currentAsOf;
  private volatile long progressAt;
  private volatile @Nullable OutageException outage;
  private volatile @Nullable Throwable failure;
  private volatile KeyValueStore.@Nullable InvalidStoreException corruption;

  /** A loaded table. It is valid only while the read lock is held. */
  record View(RowFinder finder, List<ObservedColumns.Entry> columns, boolean hasHadRows) {}

  TableState(Clock clock) {
    this.clock = clock;
    currentAsOf = clock.nanoTime();
    progressAt = currentAsOf;
    metrics.gauge(
        "staleness-ms",
        "How long ago the table is known to have held all that its topic did",
        () -> TimeUnit.NANOSECONDS.toMillis(clock.nanoTime() - currentAsOf));
  }

  /**
   * Calls {@code reader} under the read lock, once the table is loaded and fresh enough. It waits
   * for as long as the update thread makes progress, and otherwise throws {@link OutageException}.
   */
  <T> T read(TopicTableOptions options, Function<View, T> reader) {
    while (true) {
      lock.readLock().lock();
      try {
        if (view != null
            && clock.nanoTime() - currentAsOf
                <= TimeUnit.MILLISECONDS.toNanos(options.stalenessMs())) {
          return reader.apply(view);
        }
      } catch (KeyValueStore.InvalidStoreException e) {
        corruption = e;
        throw new OutageException(options + " is being loaded again: " + e.getMessage(), e);
      } finally {
        lock.readLock().unlock();
      }
      requireProgress(options);
      clock.sleep(POLL_INTERVAL);
    }
  }

  /**
   * Changes the store under the write lock. The change returns the view that readers get next, or
   * null to make them wait.
   */
  void write(Supplier<@Nullable View> change) {
    lock.writeLock().lock();
    try {
      view = null;
      view = change.get();
    } finally {
      lock.writeLock().unlock();
    }
  }

  /**
   * Makes readers wait until the next view, because the store may be wrong and not merely stale.
   */
  void suspendReads() {
    write(() -> null);
  }

  /** Only the update thread may call this. It needs no lock, as no other thread sets the view. */
  boolean isReadable() {
    return view != null;
  }

  void recordProgress() {
    progressAt = clock.nanoTime();
    outage = null;
  }

  /** Records that the table has everything that its topic held at this {@link Clock#nanoTime}. */
  void currentAsOf(long nanoTime) {
    currentAsOf = nanoTime;
    recordProgress();
  }

  void recordOutage(OutageException cause) {
    outage = cause;
  }

  void recordFailure(Throwable cause) {
    failure = cause;
  }

  boolean hasFailed() {
    return failure != null;
  }

  /** Rethrows on the update thread, once, any corruption that a task has found in the store. */
  void requireValidStore() {
    KeyValueStore.InvalidStoreException found = corruption;
    if (found != null) {
      corruption = null;
      throw found;
    }
  }

  private void requireProgress(TopicTableOptions options) {
    Throwable fatal = failure;
    OutageException lastOutage = outage;
    if (fatal != null) {
      throw new MisconfigurationException(options + ": " + fatal.getMessage(), fatal);
    } else if (lastOutage != null) {
      throw new OutageException(
          options + " is not current: " + lastOutage.getMessage(), lastOutage);
    } else if (clock.nanoTime() - progressAt > STALL_NANOS) {
      throw new OutageException(
          options
              + " is not current, and no record comes: "
              + lag.get()
              + " offsets are behind an open transaction, or a broker or the registry is away",
          null);
    }
  }
}
