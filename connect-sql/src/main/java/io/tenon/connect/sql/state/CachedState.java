package io.tenon.connect.sql.state;

import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;

/**
 * The state of one key, held as an object by a {@link StateCache} until the next commit or longer.
 */
public abstract class CachedState extends BinaryKey {
  long updatedAt;
  long heapBytes;
  boolean isChanged;
  boolean isInStore;

  protected CachedState(BinaryKey key) {
    super(key);
  }

  /** Returns whether it has changed since it was last written to the store. */
  public final boolean isChanged() {
    return isChanged;
  }

  /** Returns whether the key has no state, and so no entry in the store. */
  protected abstract boolean isEmpty();

  /** Returns whether its changes have left what the store holds of it as it was. */
  protected boolean isStoredAlready() {
    return false;
  }

  /** Gives a new instance the state that {@link #write} has written. */
  protected abstract void read(BinaryInput in);

  protected abstract void write(BinaryOutput out);

  /** Estimates the heap that an instance takes if its state is this many bytes in the store. */
  protected abstract long heapBytes(int storedBytes);
}
