package io.tenon.connect.core.sink.config;

import java.util.Collection;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The topics that a connector consumes, in any of its tasks. */
public interface SourceTopics extends Supplier<Collection<String>> {
  /** The topic that the transforms and stages give to a topic's records, or null if not known. */
  default @Nullable String routed(String topic) {
    return topic;
  }

  /** The number of a topic's partitions, when the task was last assigned one of them. */
  default int partitionsWhenAssigned(String topic) {
    return 1;
  }

  /** Whether no other partition writes to the table while this truncate is applied. */
  default boolean isOrdered(TopicPartition partition, long truncateOffset) {
    return true;
  }
}
