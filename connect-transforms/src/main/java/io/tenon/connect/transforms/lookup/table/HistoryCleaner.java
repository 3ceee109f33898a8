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
  private byte @Nullable [] hiding;

  private int budget;

  /**
   * Looks at about this many versions.
   *
   * @param settled the horizon for tombstones. One must stay for as long as an earlier version may
   *     yet come from another partition
   */
  public void sweep(
      KeyValueStore store, long horizon, long settled, int versions, Consumer<byte[]> remove) {
    byte[] from = cursor;
    cursor = START;
    budget = versions;
    store.scan(
        from,
        (key, value) -> {
          if (key[0] != KeyValueStore.VERSION) {
            return false;
          } else if (hiding != null && StoreKeySchema.sameRow(key, hiding)) {
            remove.accept(key);
          } else {
            finishRow(store, settled, remove);
            hiding = StoreKeySchema.timeOf(key) <= horizon ? key : null;
          }
          cursor = --budget > 0 ? START : Arrays.copyOf(key, key.length + 1);
          return budget > 0;
        });
    if (budget > 0) {
      finishRow(store, settled, remove);
    }
  }

  /** A tombstone goes last, or the versions behind it would show for a while. */
  private void finishRow(KeyValueStore store, long settled, Consumer<byte[]> remove) {
    if (hiding != null
        && StoreKeySchema.timeOf(hiding) <= settled
        && Arrays.equals(store.get(hiding), StoredRow.NOTHING)) {
      remove.accept(hiding);
    }
    hiding = null;
  }
}
