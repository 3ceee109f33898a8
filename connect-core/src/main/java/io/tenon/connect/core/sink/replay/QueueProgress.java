package io.tenon.connect.core.sink.replay;

import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.worker.BrokerUnavailableException;
import io.tenon.connect.core.worker.WorkerConsumer;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** How far a task has read its partitions of the dead-letter topics, and where those end. */
public record QueueProgress(Map<TopicPartition, Long> positions, Map<TopicPartition, Long> ends) {
  static final QueueProgress NONE = new QueueProgress(Map.of(), Map.of());

  /** Without the worker's consumer, nothing is known to be unread. */
  public static QueueProgress of(@Nullable WorkerConsumer consumer, Set<TopicPartition> assigned) {
    if (consumer == null) {
      return NONE;
    }
    try {
      Map<TopicPartition, Long> positions = new HashMap<>();
      assigned.forEach(partition -> positions.put(partition, consumer.position(partition)));
      return new QueueProgress(positions, consumer.endOffsets(assigned));
    } catch (BrokerUnavailableException e) {
      throw new OutageException("cannot find the end of the dead letters: " + e.getMessage(), e);
    }
  }

  /** Whether any partition has unread records below its offset here. */
  boolean isBelow(Map<TopicPartition, Long> offsets) {
    return positions.entrySet().stream()
        .anyMatch(position -> position.getValue() < offsets.getOrDefault(position.getKey(), 0L));
  }
}
