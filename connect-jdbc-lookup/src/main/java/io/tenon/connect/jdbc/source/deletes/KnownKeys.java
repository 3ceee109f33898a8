package io.tenon.connect.jdbc.source.deletes;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.jdbc.source.config.RecordOptions;
import io.tenon.connect.jdbc.source.plan.TablePlan;
import io.tenon.connect.jdbc.source.read.SourceConnection;
import io.tenon.connect.jdbc.source.table.KeyText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The keys that a table's topic may hold, from which deletes are found by mark and sweep. A key is
 * marked when its row is sent, and when a scan of the table finds it. A key that is unmarked at the
 * end of a scan belongs to a deleted row.
 *
 * <p>A key is stored before its first record is sent, and stays stored until the worker has
 * delivered its tombstone. So a crash at any moment can repeat a tombstone, but cannot lose one.
 */
public final class KnownKeys {
  private final Map<String, Boolean> marks = new HashMap<>();
  private final AtomicInteger undelivered = new AtomicInteger();
  private final @Nullable KeyChunks stored;
  private final AtomicLong taskKeyCount;
  private final long max;
  private List<Schema> schemas;

  /**
   * If {@code table} is null, the keys are kept only in memory.
   *
   * @param taskKeyCount counts the keys of all the task's tables, which {@code max} limits
   */
  public KnownKeys(
      @Nullable KeyTable table,
      SourceConnection database,
      AtomicLong taskKeyCount,
      long max,
      TablePlan plan) {
    stored = table == null ? null : new KeyChunks(table, database, plan.keyNames());
    this.taskKeyCount = taskKeyCount;
    this.max = max;
    schemas = plan.converter().keyPartSchemas();
  }

  /** Marks the key that the leading values make up. */
  public void mark(@Nullable Object[] values) {
    String key = KeyText.of(values, schemas.size());
    if (marks.put(key, true) == null) {
      countKey();
      if (stored != null) {
        stored.add(key);
      }
    }
  }

  /** Stores the new keys. It must be called before their records are sent. */
  public void save() {
    if (stored != null) {
      stored.save();
    }
  }

  /**
   * Loads the keys that other tasks have stored, and clears all marks. No tombstone may be
   * undelivered, because its key is still stored and would be loaded again.
   */
  public void startScan() {
    if (stored != null) {
      stored.load(this::addStoredKey);
    }
    marks.replaceAll((key, mark) -> false);
  }

  /** Whether the scan has found that every known row is deleted. */
  public boolean foundNone() {
    return !marks.isEmpty() && !marks.containsValue(true);
  }

  /** Ends a scan: passes each unmarked key to the consumer, and forgets that key. */
  public void sweep(Consumer<@Nullable Object[]> gone) {
    int before = marks.size();
    marks
        .entrySet()
        .removeIf(
            entry -> {
              if (!entry.getValue()) {
                gone.accept(KeyText.parse(entry.getKey(), schemas));
              }
              return !entry.getValue();
            });
    taskKeyCount.addAndGet(marks.size() - before);
    if (stored != null) {
      stored.retain(marks.keySet());
    }
  }

  /** Counts the tombstones of the last scan that the worker has not yet delivered. */
  public AtomicInteger undelivered() {
    return undelivered;
  }

  /**
   * Returns whether all tombstones have been delivered. If they have, removes their keys from the
   * stored table.
   */
  public boolean compactIfDelivered() {
    boolean delivered = undelivered.get() == 0;
    if (delivered && stored != null) {
      stored.compact();
    }
    return delivered;
  }

  /** Stores again any keys that the database has lost, as it does in a restore. */
  public void saveAll() {
    if (stored != null && compactIfDelivered()) {
      stored.load(this::addStoredKey);
    }
  }

  /**
   * Drops the keys from memory. The next scan loads the stored keys again, and parses them with the
   * key schema of this plan.
   */
  public void forget(TablePlan plan) {
    taskKeyCount.addAndGet(-marks.size());
    marks.clear();
    schemas = plan.converter().keyPartSchemas();
    if (stored != null) {
      stored.forget(plan.keyNames());
    }
  }

  /**
   * Adds a stored key, and returns its text under the current key schema. Returns null if the key
   * is already known, or if the current schema cannot hold it.
   */
  private @Nullable String addStoredKey(String storedKey) {
    String key;
    try {
      key = KeyText.of(KeyText.parse(storedKey, schemas), schemas.size());
    } catch (IllegalArgumentException ofAnotherType) {
      return null;
    }
    if (marks.putIfAbsent(key, true) != null) {
      return null;
    }
    countKey();
    return key;
  }

  private void countKey() {
    if (taskKeyCount.incrementAndGet() > max) {
      throw new MisconfigurationException(
          "the task's tables have more than "
              + RecordOptions.MAX_KEYS
              + "="
              + max
              + " keys; raise it, with 100 bytes of heap and its own length for each, or use "
              + RecordOptions.DELETED);
    }
  }
}
