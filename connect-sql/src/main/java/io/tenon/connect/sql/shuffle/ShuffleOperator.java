package io.tenon.connect.sql.shuffle;

import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.script.JoinSide;
import org.jspecify.annotations.Nullable;

/**
 * The step that takes the entries of one partition of a shuffle, and owns that partition's store.
 */
public interface ShuffleOperator {
  /**
   * Reads and applies one entry. If the slice ends first, it returns a cursor, and gets that with
   * the same entry again before it gets any other. Otherwise it returns null.
   */
  byte @Nullable [] process(
      JoinSide side, BinaryInput entry, byte @Nullable [] cursor, WorkSlice slice);

  /** Returns whether this watermark closes a window, or makes state needless. */
  default boolean isDue(long watermark) {
    return false;
  }

  /** Does some of what {@link #isDue}. */
  default void advance(long watermark, WorkSlice slice) {}

  /** Passes on every change that it still holds, and writes its caches to its store. */
  void flush();

  /** Empties the caches. Call {@link #flush} first. */
  void evict();

  /** Retracts some of the keys that have outlived their TTL. Call {@link #flush} first. */
  default void expire() {}
}
