package io.tenon.connect.transforms.lookup.table;

import io.tenon.connect.transforms.lookup.store.KeyValueStore;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Removes the versions of rows that no lookup can return any more. Each call scans a part of the
 * history, and the scan starts over when it reaches the end.
 */
public final class HistoryCleaner {
  private static final byte[] START = {KeyValueStore.VERSION};

  private byte[] cursor = START;

  /**
   * The key of the current row's latest version at or before the start of the history. It
   * supersedes all older versions of the row.
   */
  private byte @Nullable [] baseVersion;

  private int remaining;

  /**
   * Scans about {@code versions} versions, and passes the key of each obsolete version to {@code
   * remove}.
   *
   * @param tombstoneCutoff a tombstone later than this time is kept, because an older version of
   *     its row may still arrive from another partition
   */
  public void clean(
      KeyValueStore store,
      long historyStart,
      long tombstoneCutoff,
      int versions,
      Consumer<byte[]> remove) {
    byte[] from = cursor;
    cursor = START;
    remaining = versions;
    store.scan(
        from,
        (key, value) -> {
          if (key[0] != KeyValueStore.VERSION) {
            return false;
          } else if (baseVersion != null && StoreKeySchema.sameRow(key, baseVersion)) {
            remove.accept(key);
          } else {
            finishRow(store, tombstoneCutoff, remove);
            baseVersion = StoreKeySchema.timeOf(key) <= historyStart ? key : null;
          }
          cursor = --remaining > 0 ? START : Arrays.copyOf(key, key.length + 1);
          return remaining > 0;
        });
    if (remaining > 0) {
      finishRow(store, tombstoneCutoff, remove);
    }
  }

  /**
   * Removes a tombstone only after the row's older versions, which would otherwise become visible
   * again.
   */
  private void finishRow(KeyValueStore store, long tombstoneCutoff, Consumer<byte[]> remove) {
    if (baseVersion != null
        && StoreKeySchema.timeOf(baseVersion) <= tombstoneCutoff
        && Arrays.equals(store.get(baseVersion), StoredRow.EMPTY)) {
      remove.accept(baseVersion);
    }
    baseVersion = null;
  }
}
