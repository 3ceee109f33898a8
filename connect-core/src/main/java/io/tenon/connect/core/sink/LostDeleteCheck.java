package io.tenon.connect.core.sink;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.record.RecordPosition;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.worker.WorkerConsumer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Finds out that the delete which a changed key's create waits for will never be recorded, because
 * it was compacted away, filtered out or dead-lettered. That is so once every other partition is
 * committed past the create's timestamp.
 */
final class LostDeleteCheck {
  /** Also allows for a delete that reaches its broker after the create. */
  private static final long INTERVAL_MS = 5_000;

  private final SinkRecord create;
  private final @Nullable WorkerConsumer consumer;
  private final long timeoutMs;
  private final Clock clock;
  private Map<TopicPartition, OffsetAndMetadata> committed = Map.of();
  private long checkedAt;
  private long progressedAt;

  LostDeleteCheck(
      SinkRecord create, @Nullable WorkerConsumer consumer, Retrier.Policy retry, Clock clock) {
    this.create = create;
    this.consumer = consumer;
    this.clock = clock;
    timeoutMs = retry.timeoutMs();
    checkedAt = clock.millis();
    progressedAt = checkedAt;
  }

  /** Throws as {@link #requireProgress} does. */
  boolean isLost() {
    if (consumer != null && clock.millis() >= checkedAt + INTERVAL_MS) {
      checkedAt = clock.millis();
      if (othersHavePassed(consumer)) {
        return true;
      }
    }
    requireProgress();
    return false;
  }

  /** Fails the task if the partitions that are behind have stood still for the retry timeout. */
  void requireProgress() {
    if (timeoutMs >= 0 && clock.millis() - progressedAt > Math.max(timeoutMs, 2 * INTERVAL_MS)) {
      throw new MisconfigurationException(
          RecordPosition.of(create)
              + ": the row's key has changed, and no task has written the delete of its old key"
              + " within retry.timeout.ms. Restart this task once the connector's other tasks run;"
              + " if the source sends no deletes, set delete.enabled=false");
    }
  }

  private boolean othersHavePassed(WorkerConsumer brokers) {
    WorkerConsumer.Topic topic = brokers.topic(create.originalTopic());
    if (topic == null) {
      return false;
    }
    Set<TopicPartition> behind = new HashSet<>();
    IntStream.range(0, topic.partitions())
        .forEach(i -> behind.add(new TopicPartition(create.originalTopic(), i)));
    behind.remove(RecordPosition.partition(create));
    Map<TopicPartition, Long> ends = new HashMap<>(brokers.endOffsets(behind));
    if (create.timestamp() != null) {
      brokers
          .offsetsForTime(behind, create.timestamp() + 1)
          .forEach((partition, later) -> ends.put(partition, later.offset()));
    }
    Map<TopicPartition, OffsetAndMetadata> now = new HashMap<>(brokers.committed(behind));
    behind.removeIf(partition -> offsetIn(now, partition) >= ends.getOrDefault(partition, 0L));
    if (behind.stream()
        .anyMatch(partition -> offsetIn(now, partition) != offsetIn(committed, partition))) {
      progressedAt = clock.millis();
    }
    committed = now;
    return behind.isEmpty();
  }

  private static long offsetIn(
      Map<TopicPartition, OffsetAndMetadata> offsets, TopicPartition partition) {
    OffsetAndMetadata offset = offsets.get(partition);
    return offset == null ? 0 : offset.offset();
  }
}
