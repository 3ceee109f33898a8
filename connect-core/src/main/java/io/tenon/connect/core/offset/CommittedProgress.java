package io.tenon.connect.core.offset;

import io.tenon.connect.core.worker.WorkerConsumer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Passes progress between tasks in the {@link CommitMetadata} of their committed offsets. */
record CommittedProgress(WorkerConsumer consumer, GroupOffsets offsets) implements GroupProgress {
  /**
   * The partitions that are not yet written up to their offsets in {@code ends}, with the offset
   * that each has reached. A committed offset stays before a trailing transaction marker, so the
   * progress in its metadata counts too.
   */
  static Map<TopicPartition, Long> behind(
      Map<TopicPartition, Long> ends, Map<TopicPartition, OffsetAndMetadata> committed) {
    Map<TopicPartition, Long> behind = new HashMap<>();
    ends.forEach(
        (partition, end) -> {
          OffsetAndMetadata offset = committed.get(partition);
          CommitMetadata metadata = CommitMetadata.of(offset);
          long written =
              Math.max(
                  offset == null ? 0 : offset.offset(), metadata == null ? 0 : metadata.written());
          if (written < end) {
            behind.put(partition, written);
          }
        });
    return behind;
  }

  @Override
  public Map<TopicPartition, Long> behind(Map<TopicPartition, Long> ends) {
    return behind(ends, consumer.committed(ends.keySet()));
  }

  @Override
  public Set<TopicPartition> partitions(Set<TopicPartition> own) {
    Set<TopicPartition> all = new HashSet<>(own);
    for (String name : consumer.subscribedTopics()) {
      WorkerConsumer.Topic topic = consumer.topic(name);
      IntStream.range(0, topic == null ? 0 : topic.partitions())
          .forEach(number -> all.add(new TopicPartition(name, number)));
    }
    return all;
  }

  @Override
  public long position(TopicPartition own) {
    return consumer.position(own);
  }

  @Override
  public Map<TopicPartition, Long> endOffsets(Set<TopicPartition> partitions) {
    // A parent may be in a topic that the pattern has not found yet.
    consumer.keepMetadataFresh();
    return consumer.endOffsets(partitions);
  }

  /** Until a partition's task has published anything, its committed offset is all that is known. */
  @Override
  public Map<TopicPartition, PartitionProgress> read(Set<TopicPartition> others) {
    Map<TopicPartition, OffsetAndMetadata> committed = consumer.committed(others);
    Map<TopicPartition, PartitionProgress> found = new HashMap<>();
    for (TopicPartition partition : others) {
      OffsetAndMetadata offset = committed.get(partition);
      CommitMetadata metadata = CommitMetadata.of(offset);
      PartitionProgress published = metadata == null ? null : metadata.progress();
      found.put(
          partition,
          published == null
              ? PartitionProgress.of(
                  PartitionProgress.State.UNKNOWN, offset == null ? 0 : offset.offset())
              : published);
    }
    return found;
  }

  @Override
  public void publish(Map<TopicPartition, PartitionProgress> own) {
    offsets.publish(own);
  }
}
