package io.tenon.connect.sql.state;

/**
 * A Bloom filter of a fixed size. RocksDB's Java binding takes several microseconds to say that it
 * lacks a key, and this spares a cache most of those questions. Once it is full it spares none.
 */
final class KeyFilter {
  private static final long MIX = 0x9E3779B97F4A7C15L;
  private static final int BITS_PER_KEY = 4;
  private static final int BIT_INDEX_WIDTH = 6;

  private final long[] words;

  KeyFilter(long bytes) {
    words = new long[(int) Math.max(1, bytes / Long.BYTES)];
  }

  void add(BinaryKey key) {
    words[wordOf(key)] |= bitsOf(key);
  }

  boolean mayHave(BinaryKey key) {
    long bits = bitsOf(key);
    return (words[wordOf(key)] & bits) == bits;
  }

  private int wordOf(BinaryKey key) {
    return (int) ((((key.hashCode() * MIX) >>> Integer.SIZE) * words.length) >>> Integer.SIZE);
  }

  /** All of a key's bits are in one word, so a question costs one fetch from memory. */
  private static long bitsOf(BinaryKey key) {
    long hash = (key.hashCode() * MIX * MIX) >>> Integer.SIZE;
    long bits = 0;
    for (int i = 0; i < BITS_PER_KEY; i++) {
      bits |= 1L << (hash >>> (BIT_INDEX_WIDTH * i));
    }
    return bits;
  }
}
