package io.tenon.connect.core.record;

import org.apache.kafka.common.TopicPartition;

/** A source's record that was itself read from a topic. */
public interface ConsumedRecord {
  TopicPartition origin();

  long originOffset();
}
