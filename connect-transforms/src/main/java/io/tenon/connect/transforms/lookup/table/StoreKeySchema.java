package io.tenon.connect.transforms.lookup.table;

import io.tenon.connect.transforms.lookup.store.KeyValueStore;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The layout of a store's keys.
 *
 * <pre>
 * r id            the row
 * v id ~time      with a history, a version of the row, latest first; empty for a tombstone
 * x joinKey id    the index, for a row not joined by its whole key; with a history, ~time follows
 * t id            with no history, the origin of a recent tombstone, for {@link MovedKeys}
 * </pre>
 *
 * If a row is joined by its whole key, its id is {@code k} followed by the join key. Otherwise its
 * id is {@code p} followed by the columns of its key.
 */
final class StoreKeySchema {
  static final byte BY_JOIN_KEY = 'k';
  static final byte BY_PRIMARY_KEY = 'p';

  private StoreKeySchema() {}

  static byte[] id(byte kind, byte[] key) {
    return KeyBytes.concat(kind, key, StoredRow.EMPTY);
  }

  static byte[] row(byte[] id) {
    return KeyBytes.concat(KeyValueStore.ROW, id, StoredRow.EMPTY);
  }

  static byte[] tombstone(byte[] id) {
    return KeyBytes.concat(KeyValueStore.TOMBSTONE, id, StoredRow.EMPTY);
  }

  /** The prefix of the keys of all of a row's versions. */
  static byte[] versions(byte[] id) {
    return KeyBytes.concat(KeyValueStore.VERSION, id, StoredRow.EMPTY);
  }

  static byte[] version(byte[] id, long time) {
    return KeyBytes.concat(KeyValueStore.VERSION, id, KeyBytes.sortable(~time));
  }

  static long timeOf(byte[] version) {
    return ~(ByteBuffer.wrap(version).getLong(version.length - Long.BYTES) ^ Long.MIN_VALUE);
  }

  static boolean sameRow(byte[] version, byte[] other) {
    return Arrays.equals(
        version, 0, version.length - Long.BYTES, other, 0, other.length - Long.BYTES);
  }

  /** The key of the index entry for the row or version that is stored under {@code key}. */
  static byte[] index(byte[] joinKey, byte[] key) {
    return KeyBytes.concat(KeyValueStore.INDEX, joinKey, Arrays.copyOfRange(key, 1, key.length));
  }
}
