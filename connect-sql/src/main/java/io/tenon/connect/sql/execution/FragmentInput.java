package io.tenon.connect.sql.execution;

import io.tenon.connect.sql.format.TopicRecord;

/** The head of a fragment, which takes the records of its topic and owns its stores. */
public interface FragmentInput {
  void process(TopicRecord record);

  /** Returns whether it has work left that needs no further record, and that it can do now. */
  default boolean hasWork() {
    return false;
  }

  /** Does one slice of that work. */
  default void work() {}

  /** Returns whether it waits for an answer of the brokers, after which it may have work. */
  default boolean isWaiting() {
    return false;
  }

  /** Passes on every change that it still holds, and writes its caches to their stores. */
  void flush();

  /** Empties the caches. Call {@link #flush} first. */
  void evict();

  /**
   * Does what the clock decides: it expires keys and notices idleness. Call {@link #flush} first.
   */
  void tick();

  /** Takes what it holds out of the metrics. */
  default void close() {}
}
