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
 * The keys of a table that its topic may hold. Each is marked when it is sent, and when a pass over
 * the table finds it. One that has no mark at the end of a pass has been deleted.
 *
 * <p>A key is stored before its first record is sent, and stays stored until the worker has
 * delivered its tombstone. So a crash at any moment can repeat a tombstone, and cannot lose one.
 */
public final class KnownKeys {
  private final Map<String, Boolean> marks = new HashMap<>();
  private final AtomicInteger undelivered = new AtomicInteger();
  private final @Nullable KeyChunks stored;
  private final AtomicLong taskKeyCount;
  private final long max;
  private List<Schema> schemas;

  /**
   * With no {@code table}, the keys last as long as the task does.
   *
   * @param taskKeyCount counts the keys of all the task's tables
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

  /** Takes the first values as the key. */
  public void mark(@Nullable Object[] values) {
    String key = KeyText.of(values, schemas.size());
    if (marks.put(key, true) == null) {
      countKey();
      if (stored != null) {
        stored.add(key);
      }
    }
  }

  /** Stores the keys that are new. It must come before their records are sent. */
  public void save() {
    if (stored != null) {
      stored.save();
    }
  }

  /**
   * Starts a pass with the keys that other tasks have stored. No tombstone may be on its way, since
   * its key would still be stored.
   */
  public void startScan() {
    if (stored != null) {
      stored.load(this::addStoredKey);
    }
    marks.replaceAll((key, mark) -> false);
  }

  /** Whether the pass has found that every known row is deleted. */
  public boolean foundNone() {
    return !marks.isEmpty() && !marks.containsValue(true);
  }

  /** Ends a pass, and forgets the keys that it gives. */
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

  /** Counts the tombstones of the last pass that the worker has yet to deliver. */
  public AtomicInteger undelivered() {
    return undelivered;
  }

  /** Returns whether all tombstones are delivered. If so, their keys leave the store. */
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

  /** Frees the memory. The next pass loads the stored keys, as values of this plan's key. */
  public void forget(TablePlan plan) {
    taskKeyCount.addAndGet(-marks.size());
    marks.clear();
    schemas = plan.converter().keyPartSchemas();
    if (stored != null) {
      stored.forget(plan.keyNames());
    }
  }

  /** The key as it is spelled now, or null if it is known already or no row can have it. */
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
