package io.tenon.connect.transforms.lookup.store;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.BiPredicate;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * A store of byte arrays by key. Several threads may read at once, but none may read during a
 * write.
 */
public interface KeyValueStore extends AutoCloseable {
  /** A key's first byte is its kind. Keys of kind {@code ROW} are never scanned. */
  byte ROW = 'r';

  byte VERSION = 'v';
  byte INDEX = 'x';
  byte TOMBSTONE = 't';
  byte CHECKPOINT = 'c';

  /** The store's contents cannot be trusted, so the table must be rebuilt from its topic. */
  final class InvalidStoreException extends ConnectException {
    private static final long serialVersionUID = 1L;

    public InvalidStoreException(String problem) {
      super(problem);
    }
  }

  /** Whether the store is open, and has not failed since it was opened. */
  boolean isReady();

  /** Opens the store with its existing contents, or reopens it after a failure. */
  void open();

  byte @Nullable [] get(byte[] key);

  /**
   * Visits the entries from this key on, in unsigned byte order, until the visitor returns false.
   */
  void scan(byte[] from, BiPredicate<byte[], byte[]> visitor);

  /**
   * Applies the changes atomically. Each key wraps a whole array, and a null value deletes its key.
   */
  void write(Map<ByteBuffer, byte @Nullable []> changes);

  long bytes();

  /** Removes every entry, even if the store is corrupt or not open. */
  void clear();

  @Override
  void close();
}
