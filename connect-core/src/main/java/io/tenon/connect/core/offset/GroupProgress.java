package io.tenon.connect.core.offset;

import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/**
 * How far a connector's tasks have read their partitions. Only the task's thread uses it. Each
 * method may throw {@link io.tenon.connect.core.worker.BrokerUnavailableException}. The default
 * methods are those of a task that no worker runs, which has been given all that there is to read.
 */
public interface GroupProgress {
  GroupProgress OF_LONE_TASK = new GroupProgress() {};

  /** All the partitions that the connector consumes, given those of this task. */
  default Set<TopicPartition> partitions(Set<TopicPartition> own) {
    return own;
  }

  /** The offset of the next record that the task will be given. */
  default long position(TopicPartition own) {
    return Long.MAX_VALUE;
  }

  default Map<TopicPartition, Long> endOffsets(Set<TopicPartition> partitions) {
    return partitions.stream().collect(Collectors.toMap(each -> each, each -> Long.MAX_VALUE));
  }

  /** The partitions that are not yet written up to these offsets, with how far each is written. */
  default Map<TopicPartition, Long> behind(Map<TopicPartition, Long> ends) {
    return Map.of();
  }

  /** What other tasks have published about their partitions. */
  default Map<TopicPartition, PartitionProgress> read(Set<TopicPartition> others) {
    return Map.of();
  }

  default void publish(Map<TopicPartition, PartitionProgress> own) {}
}
