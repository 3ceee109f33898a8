package io.tenon.connect.core.sink;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.offset.GroupProgress;
import io.tenon.connect.core.record.RecordPosition;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.worker.WorkerConsumer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Finds out that the delete which a changed key's create waits for will never be recorded, because
 * it was compacted away, filtered out or dead-lettered. That is so once every other partition is
 * written past the create's timestamp.
 */
final class LostDeleteCheck {
  /** Also allows for a delete that reaches its broker after the create. */
  private static final long INTERVAL_MS = 5_000;

  private final SinkRecord create;
  private final @Nullable WorkerConsumer consumer;
  private final GroupProgress progress;
  private final long timeoutMs;
  private final Clock clock;
  private Map<TopicPartition, Long> behind = Map.of();
  private long checkedAt;
  private long progressedAt;

  LostDeleteCheck(
      SinkRecord create,
      @Nullable WorkerConsumer consumer,
      GroupProgress progress,
      Retrier.Policy retry,
      Clock clock) {
    this.progress = progress;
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
    Set<TopicPartition> others = new HashSet<>();
    IntStream.range(0, topic.partitions())
        .forEach(i -> others.add(new TopicPartition(create.originalTopic(), i)));
    others.remove(RecordPosition.partition(create));
    Map<TopicPartition, Long> ends = new HashMap<>(brokers.endOffsets(others));
    if (create.timestamp() != null) {
      brokers
          .offsetsForTime(others, create.timestamp() + 1)
          .forEach((partition, later) -> ends.put(partition, later.offset()));
    }
    Map<TopicPartition, Long> now = progress.behind(ends);
    if (!behind.entrySet().containsAll(now.entrySet())) {
      progressedAt = clock.millis();
    }
    behind = now;
    return now.isEmpty();
  }
}
