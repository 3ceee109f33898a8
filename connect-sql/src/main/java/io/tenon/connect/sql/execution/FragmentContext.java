package io.tenon.connect.sql.execution;

import io.tenon.connect.sql.state.ByteStore;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** What the engine gives a fragment. All of it is committed together with the fragment's offset. */
public interface FragmentContext {
  int partition();

  /** Returns the offset before which every record has been processed, or -1 if it is not known. */
  long position();

  ByteStore store(String name);

  /** Returns a number that has been kept with the fragment's offset, or -1 if there is none. */
  long offsetMetadata(String name);

  /**
   * Keeps a number with the fragment's offset, where other tasks can read it once it is committed.
   */
  void putOffsetMetadata(String name, long value);

  /** Returns whether there is time for another slice of work before the next commit. */
  boolean mayWork();

  /** Sends a record to a result topic, the dead-letter topic or the topic for late records. */
  void send(
      String topic,
      byte @Nullable [] key,
      byte @Nullable [] value,
      long timestamp,
      Headers headers);

  void shuffle(String name, int partition, byte[] block);

  /** Says that another task's changes have all arrived, so a commit now would save them a wait. */
  void suggestCommit();
}
