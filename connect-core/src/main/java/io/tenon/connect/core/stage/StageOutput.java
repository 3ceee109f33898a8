package io.tenon.connect.core.stage;

import io.tenon.connect.core.failure.BadRecordException;

/**
 * Receives the results of a batch, in the order of the input records. The index is that of the
 * input record in its batch. An input record may have several results, or none.
 */
public interface StageOutput<R> {
  void add(int index, R result);

  void reject(int index, BadRecordException cause);

  /**
   * Sends the results so far downstream. A stage calls this before it waits, or to bound the memory
   * that results hold.
   */
  void flush();
}
