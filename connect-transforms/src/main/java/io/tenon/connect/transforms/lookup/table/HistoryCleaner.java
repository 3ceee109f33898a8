package io.tenon.connect.transforms.lookup.table;

import io.tenon.connect.transforms.lookup.store.KeyValueStore;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Goes round a table's history a little at a time, and removes the versions that no time can meet.
 */
public final class HistoryCleaner {
  private static final byte[] START = {KeyValueStore.VERSION};

  private byte[] cursor = START;

  /** Of a row, the latest version at or before the horizon hides all that are older. */
  private byte @Nullable [] baseVersion;

  private int remaining;

  /**
   * Looks at about this many versions.
   *
   * @param tombstoneCutoff the horizon for tombstones. One must stay for as long as an earlier
   *     version may yet come from another partition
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

  /** A tombstone goes last, or the versions behind it would show for a while. */
  private void finishRow(KeyValueStore store, long tombstoneCutoff, Consumer<byte[]> remove) {
    if (baseVersion != null
        && StoreKeySchema.timeOf(baseVersion) <= tombstoneCutoff
        && Arrays.equals(store.get(baseVersion), StoredRow.EMPTY)) {
      remove.accept(baseVersion);
    }
    baseVersion = null;
  }
}
