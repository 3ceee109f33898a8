package io.tenon.connect.sql.runtime;

import io.tenon.connect.sql.state.ByteStore;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** What the engine gives a fragment. All of it is committed together with the fragment's offset. */
public interface FragmentContext {
  ByteStore store(String name);

  /** Sends a record to a result topic or to the dead-letter topic. */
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
