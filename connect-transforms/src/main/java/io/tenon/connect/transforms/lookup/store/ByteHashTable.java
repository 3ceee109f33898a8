package io.tenon.connect.transforms.lookup.store;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * A hash table with one array for each entry, which holds the key's length, the key and the value.
 * It uses linear probing, so an entry needs no other object.
 */
final class ByteHashTable {
  private static final int FIRST_SLOTS = 1024;

  /** Random, because keys come from a topic and could be chosen to collide under a fixed hash. */
  private final long seed = ThreadLocalRandom.current().nextLong();

  private byte[] @Nullable [] entries = new byte[FIRST_SLOTS][];
  private int[] hashes = new int[FIRST_SLOTS];
  private int size;
  private long entryBytes;

  byte @Nullable [] get(byte[] key) {
    byte[] entry = entries[slot(key, hash(key))];
    return entry == null
        ? null
        : Arrays.copyOfRange(entry, Integer.BYTES + key.length, entry.length);
  }

  void put(byte[] key, byte[] value) {
    int hash = hash(key);
    int slot = slot(key, hash);
    byte[] old = entries[slot];
    byte[] entry =
        ByteBuffer.allocate(Integer.BYTES + key.length + value.length)
            .putInt(key.length)
            .put(key)
            .put(value)
            .array();
    entries[slot] = entry;
    hashes[slot] = hash;
    entryBytes += weight(entry) - (old == null ? 0 : weight(old));
    if (old == null && ++size > entries.length / 3 * 2) {
      grow();
    }
  }

  void remove(byte[] key) {
    int hole = slot(key, hash(key));
    byte[] old = entries[hole];
    if (old == null) {
      return;
    }
    entryBytes -= weight(old);
    size--;
    // Backward-shift deletion: a later entry moves into the hole if its probe would stop there.
    int mask = entries.length - 1;
    for (int next = (hole + 1) & mask; entries[next] != null; next = (next + 1) & mask) {
      if (((next - hashes[next]) & mask) >= ((next - hole) & mask)) {
        entries[hole] = entries[next];
        hashes[hole] = hashes[next];
        hole = next;
      }
    }
    entries[hole] = null;
  }

  long bytes() {
    return entryBytes + 2L * Integer.BYTES * entries.length;
  }

  /** The bytes of heap that an array takes, with its header and padding. */
  static long weight(byte[] array) {
    return (16L + array.length + 7) & ~7L;
  }

  /** Returns the key's slot, or the free slot in which the key would be inserted. */
  private int slot(byte[] key, int hash) {
    int mask = entries.length - 1;
    for (int slot = hash & mask; ; slot = (slot + 1) & mask) {
      byte[] entry = entries[slot];
      if (entry == null
          || (hashes[slot] == hash
              && ByteBuffer.wrap(entry).getInt() == key.length
              && Arrays.equals(
                  entry, Integer.BYTES, Integer.BYTES + key.length, key, 0, key.length))) {
        return slot;
      }
    }
  }

  private void grow() {
    byte[][] oldEntries = entries;
    int[] oldHashes = hashes;
    entries = new byte[2 * oldEntries.length][];
    hashes = new int[entries.length];
    int mask = entries.length - 1;
    for (int i = 0; i < oldEntries.length; i++) {
      if (oldEntries[i] != null) {
        int slot = oldHashes[i] & mask;
        while (entries[slot] != null) {
          slot = (slot + 1) & mask;
        }
        entries[slot] = oldEntries[i];
        hashes[slot] = oldHashes[i];
      }
    }
  }

  private int hash(byte[] key) {
    long hash = seed;
    for (byte next : key) {
      hash = (hash ^ next) * 0x9E3779B97F4A7C15L;
      hash ^= hash >>> 29;
    }
    return (int) (hash >>> Integer.SIZE);
  }
}
