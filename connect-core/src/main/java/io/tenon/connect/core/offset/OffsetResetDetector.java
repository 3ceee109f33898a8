package io.tenon.connect.core.offset;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.record.RecordPosition;
import io.tenon.connect.core.worker.BrokerUnavailableException;
import io.tenon.connect.core.worker.WorkerConsumer;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;

/**
 * Detects the jumps of {@code auto.offset.reset=latest}, so that the task can seek back. When
 * retention deletes the record that a consumer would read next, that policy skips to the end of the
 * partition, past all the records that remain.
 */
final class OffsetResetDetector {
  private final WorkerConsumer consumer;

  /** Each partition's position before the last poll. */
  private final Map<TopicPartition, Long> expected = new HashMap<>();

  OffsetResetDetector(WorkerConsumer consumer) {
    this.consumer = consumer;
  }

  /** Call this before the consumer seeks to these offsets. */
  void seeking(Map<TopicPartition, Long> offsets) {
    if (!consumer.resetsToEarliest()) {
      expected.putAll(offsets);
    }
  }

  void revoke(Collection<TopicPartition> partitions) {
    partitions.forEach(expected::remove);
  }

  /** The partitions that jumped in this poll, each with the offset to read from instead. */
  Map<TopicPartition, Long> jumpsIn(Collection<SinkRecord> poll) {
    if (expected.isEmpty()) {
      return Map.of();
    }
    Map<TopicPartition, Long> first = new HashMap<>();
    Map<TopicPartition, Long> next = new HashMap<>();
    for (SinkRecord record : poll) {
      TopicPartition partition = RecordPosition.partition(record);
      first.putIfAbsent(partition, record.originalKafkaOffset());
      next.put(partition, record.originalKafkaOffset() + 1);
    }
    Map<TopicPartition, Long> jumps = new HashMap<>();
    for (Map.Entry<TopicPartition, Long> entry : expected.entrySet()) {
      TopicPartition partition = entry.getKey();
      long before = entry.getValue();
      try {
        long now = next.containsKey(partition) ? next.get(partition) : consumer.position(partition);
        long arrived = first.getOrDefault(partition, now);
        // A gap alone proves no jump, since compaction, transaction markers and filters leave gaps
        // too. It is a jump only if the partition now begins inside the gap.
        long beginning = arrived > before ? beginningOf(partition) : before;
        if (beginning > before && beginning < arrived) {
          jumps.put(partition, beginning);
        }
        entry.setValue(now);
      } catch (BrokerUnavailableException e) {
        if (first.containsKey(partition)) {
          jumps.put(partition, before);
        }
      }
    }
    return jumps;
  }

  private long beginningOf(TopicPartition partition) {
    return requireNonNull(consumer.beginningOffsets(List.of(partition)).get(partition));
  }
}
