package io.tenon.connect.transforms.lookup.table;

import io.tenon.connect.transforms.lookup.store.KeyValueStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds rows in a store that is laid out by {@link StoreKeySchema}. Any number of threads may share
 * an instance.
 */
public record RowFinder(
    KeyValueStore store, boolean keepsHistory, boolean indexed, long historyStart) {
  /**
   * Returns the rows of a join key, in the order of their primary keys.
   *
   * @param time the time whose version is wanted. It is ignored if the table keeps no history
   */
  public List<StoredRow> find(byte[] joinKey, long time, int limit) {
    StoredRow own = row(StoreKeySchema.id(StoreKeySchema.BY_JOIN_KEY, joinKey), time);
    if (!indexed) {
      return own == null ? List.of() : List.of(own);
    }
    List<StoredRow> rows = new ArrayList<>(Stream.ofNullable(own).toList());
    byte[] prefix = KeyBytes.concat(KeyValueStore.INDEX, joinKey, StoredRow.EMPTY);
    byte[][] last = {StoredRow.EMPTY};
    store.scan(
        prefix,
        (key, nothing) -> {
          if (rows.size() >= limit || !KeyBytes.startsWith(key, prefix)) {
            return false;
          }
          // With a history the index lists every version, and the version at this time may have
          // another join key.
          byte[] id =
              Arrays.copyOfRange(key, prefix.length, key.length - (keepsHistory ? Long.BYTES : 0));
          StoredRow row = Arrays.equals(id, last[0]) ? null : row(id, time);
          if (row != null && Arrays.equals(row.indexKey(), joinKey)) {
            rows.add(row);
          }
          last[0] = id;
          return true;
        });
    return rows;
  }

  /**
   * For a time before the start of the history, only the row's latest version may match. Older
   * versions may or may not have been removed yet, and the result must not depend on that.
   */
  private @Nullable StoredRow row(byte[] id, long time) {
    byte[][] found = {keepsHistory ? null : store.get(StoreKeySchema.row(id))};
    if (keepsHistory) {
      byte[] versions = StoreKeySchema.versions(id);
      store.scan(
          time < historyStart ? versions : StoreKeySchema.version(id, time),
          (key, value) -> {
            found[0] =
                KeyBytes.startsWith(key, versions) && StoreKeySchema.timeOf(key) <= time
                    ? value
                    : null;
            return false;
          });
    }
    return found[0] == null || found[0].length == 0 ? null : StoredRow.read(found[0]);
  }
}
