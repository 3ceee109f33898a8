package io.tenon.connect.sql.runtime;

import io.tenon.connect.sql.format.TopicRecord;

/** The head of a fragment, which takes the records of its topic and owns its stores. */
interface FragmentInput {
  void process(TopicRecord record);

  /** Passes on every change that it still holds, and writes its caches to their stores. */
  void flush();

  /** Empties the caches. Call {@link #flush} first. */
  void evict();

  /** Retracts some of the keys that have outlived their TTL. Call {@link #flush} first. */
  void expire();
}
