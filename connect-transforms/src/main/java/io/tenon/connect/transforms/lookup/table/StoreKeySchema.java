package io.tenon.connect.transforms.lookup.table;

import io.tenon.connect.transforms.lookup.store.KeyValueStore;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Where rows stand in a store.
 *
 * <pre>
 * r id            the row
 * v id ~time      with a history, one version of it, the latest first. Nothing for a tombstone
 * x joinKey id    for a row that is not joined by its whole key; with a history, ~time follows
 * t id            with no history, the origin of a recent tombstone, for {@link MovedKeys}
 * </pre>
 *
 * A row's id is {@code k} and its join key if that is its whole key, and otherwise {@code p} and
 * its key's columns.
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

  /** What the keys of all the row's versions start with. */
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

  /** The index's entry for the row or the version under this key. */
  static byte[] index(byte[] joinKey, byte[] key) {
    return KeyBytes.concat(KeyValueStore.INDEX, joinKey, Arrays.copyOfRange(key, 1, key.length));
  }
}
