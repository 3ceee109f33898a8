package io.tenon.connect.transforms.lookup.store;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.BiPredicate;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Bytes by key. Several threads may read at once, but not while one writes. */
public interface KeyValueStore extends AutoCloseable {
  /** A key's first byte says what it is. Keys of this kind are never scanned. */
  byte ROW = 'r';

  byte VERSION = 'v';
  byte INDEX = 'x';
  byte TOMBSTONE = 't';
  byte CHECKPOINT = 'c';

  /** What a store throws when its contents cannot be trusted. */
  final class InvalidStoreException extends ConnectException {
    private static final long serialVersionUID = 1L;

    public InvalidStoreException(String problem) {
      super(problem);
    }
  }

  /** Whether it is open, and has not failed since it was opened. */
  boolean isReady();

  /** Takes up what it held before, also after a failure. */
  void open();

  byte @Nullable [] get(byte[] key);

  /**
   * Visits the entries from this key on, in the order of their unsigned bytes, until told not to.
   */
  void scan(byte[] from, BiPredicate<byte[], byte[]> visitor);

  /** All of them or none. Each key wraps a whole array, and a null deletes. */
  void write(Map<ByteBuffer, byte @Nullable []> changes);

  long bytes();

  /** Removes everything, whatever state it is in. */
  void clear();

  @Override
  void close();
}
