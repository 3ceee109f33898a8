package io.tenon.connect.core.stage;

import io.tenon.connect.core.failure.BadRecordException;

/**
 * Takes what a batch's records become, in their order. A record is named by its index in the batch.
 * It may give several results, or none.
 */
public interface StageOutput<R> {
  void add(int index, R result);

  void reject(int index, BadRecordException cause);

  /** Lets the results so far go on, before a wait or to bound what is held. */
  void flush();
}
