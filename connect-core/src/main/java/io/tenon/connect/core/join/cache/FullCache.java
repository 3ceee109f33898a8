package io.tenon.connect.core.join.cache;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.concurrent.TaskThreads;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.core.record.RecordSize;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.value.Keys;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Caches the whole table. The first task that needs the table loads it. A reload thread then builds
 * each new snapshot while lookups go on using the current snapshot.
 */
final class FullCache implements LookupTable, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FullCache.class);
  private static final Duration RETRY_INTERVAL = Duration.ofSeconds(30);
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(1);

  /** The heap that a row takes apart from its values: a map entry, a list and an array. */
  private static final int ROW_OVERHEAD_BYTES = 88;

  private final ScannableTable table;
  private final LookupTable uncached;
  private final FullCacheOptions options;
  private final int rowsPerKey;
  private final Duration loadTimeout;
  private final LookupMetrics metrics;
  private final Clock clock;
  private final Lock firstLoad = new ReentrantLock();
  private volatile @Nullable Snapshot current;
  private volatile @Nullable Thread reloader;
  private volatile boolean closed;

  /** The table as it was at {@code start}. */
  private final class Snapshot {
    final String tableName;
    final Instant start = clock.instant();
    final Map<Object, List<@Nullable Object[]>> rows = new HashMap<>();
    long count;
    long bytes;

    Snapshot(String tableName) {
      this.tableName = tableName;
    }

    void add(Object[] key, @Nullable Object[] row) {
      Object identity = Keys.identity(key);
      List<@Nullable Object[]> others =
          rows.putIfAbsent(identity, List.<@Nullable Object[]>of(row));
      if (others == null) {
        bytes += RecordSize.of(identity);
      } else if (others.size() >= rowsPerKey) {
        return;
      } else if (others.size() == 1) {
        rows.put(identity, new ArrayList<>(List.of(others.get(0), row)));
      } else {
        others.add(row);
      }
      count++;
      bytes += ROW_OVERHEAD_BYTES;
      for (Object value : row) {
        bytes += Integer.BYTES + RecordSize.of(value);
      }
      if (bytes > options.maxBytes()) {
        throw new MisconfigurationException(
            tableName
                + " is too large for a FULL cache: its first "
                + count
                + " rows take more than "
                + options.maxBytes()
                + " bytes. Select fewer columns, use PARTIAL, or raise "
                + FullCacheOptions.MAX_BYTES);
      }
    }
  }

  FullCache(
      ScannableTable table,
      FullCacheOptions options,
      int rowsPerKey,
      Duration loadTimeout,
      LookupMetrics metrics,
      Clock clock) {
    this.table = table;
    this.options = options;
    this.rowsPerKey = rowsPerKey;
    this.loadTimeout = loadTimeout;
    this.metrics = metrics;
    this.clock = clock;
    uncached = new MeteredTable(table, metrics);
  }

  @Override
  public Signature signature() {
    snapshot();
    return table.signature();
  }

  /**
   * A key that the snapshot lacks counts as a miss that was cached when the snapshot's load began.
   */
  @Override
  public List<List<@Nullable Object[]>> find(List<Object[]> keys, long missAgeMs) {
    Snapshot snapshot = snapshot();
    boolean trustsMisses =
        missAgeMs == Long.MAX_VALUE || clock.millis() - snapshot.start.toEpochMilli() < missAgeMs;
    List<List<@Nullable Object[]>> found = new ArrayList<>(keys.size());
    List<Integer> unconfirmed = new ArrayList<>();
    for (Object[] key : keys) {
      List<@Nullable Object[]> rows = snapshot.rows.getOrDefault(Keys.identity(key), List.of());
      if (rows.isEmpty() && !trustsMisses) {
        unconfirmed.add(found.size());
      }
      found.add(rows);
    }
    if (!unconfirmed.isEmpty()) {
      Iterator<List<@Nullable Object[]>> late =
          uncached.find(unconfirmed.stream().map(keys::get).toList(), missAgeMs).iterator();
      unconfirmed.forEach(index -> found.set(index, late.next()));
    }
    metrics.hits.add(keys.size() - (long) unconfirmed.size());
    return found;
  }

  @Override
  public void close() {
    closed = true;
    Thread thread = reloader;
    if (thread != null) {
      TaskThreads.halt(thread, () -> table.abort(thread), STOP_TIMEOUT);
    }
  }

  private Snapshot snapshot() {
    Snapshot snapshot = current;
    return snapshot == null ? loadFirst() : snapshot;
  }

  private Snapshot loadFirst() {
    try {
      if (!firstLoad.tryLock(loadTimeout.toMillis(), TimeUnit.MILLISECONDS)) {
        throw new OutageException("another task is still loading the table", null);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ConnectException("Interrupted while another task was loading the table", e);
    }
    try {
      if (current == null) {
        Instant due = options.schedule().next(load(), clock.instant(), true);
        reloader =
            TaskThreads.start("tenon-reload-" + table.signature().table(), () -> reloadFrom(due));
      }
      return requireNonNull(current);
    } finally {
      firstLoad.unlock();
    }
  }

  /** Loads and installs a new snapshot, and returns the time at which the load began. */
  private Instant load() {
    Snapshot snapshot = new Snapshot(table.signature().table());
    metrics.load(
        () -> {
          table.scan(snapshot::add);
          return snapshot;
        });
    current = snapshot;
    long count = snapshot.count;
    metrics.cachedRows = () -> count;
    metrics.cachedBytes.set(snapshot.bytes);
    return snapshot.start;
  }

  private void reloadFrom(Instant first) {
    Instant due = first;
    try {
      while (!closed) {
        Instant now = clock.instant();
        if (now.isBefore(due)) {
          clock.sleep(Duration.between(now, due).plusMillis(1));
        } else {
          due = reload(now);
        }
      }
    } catch (ConnectException interrupted) {
      LOG.debug("The reloads have ended", interrupted);
    }
  }

  /** Reloads the table, and returns the time at which the next reload is due. */
  private Instant reload(Instant start) {
    try {
      load();
      return options.schedule().next(start, clock.instant(), false);
    } catch (RuntimeException | OutOfMemoryError e) {
      if (!closed) {
        LOG.warn(
            "The reload of {} failed, and the older rows stay in use: {}",
            table.signature().table(),
            e.getMessage());
      }
      Instant now = clock.instant();
      return Collections.min(
          List.of(options.schedule().next(now, now, false), now.plus(RETRY_INTERVAL)));
    }
  }
}
