package io.tenon.connect.core.sink.watermark;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.offset.GroupProgress;
import io.tenon.connect.core.offset.PartitionProgress;
import io.tenon.connect.core.offset.PartitionProgress.State;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * Tells when a truncate may stop its topic's other partitions. They then drop their changes from
 * before the truncate, so those must have been written: an earlier change of another table may need
 * them as its parents.
 */
final class TruncateClearance {
  private final GroupProgress group;
  private final Map<TopicPartition, PendingTruncate> pending = new HashMap<>();

  /**
   * What precedes a truncate was in Kafka when it was read, so it is before the {@code ends} of
   * that moment.
   */
  private record PendingTruncate(long time, Map<TopicPartition, Long> ends) {
    boolean follows(TopicPartition partition, PartitionProgress progress) {
      boolean read =
          progress.time() >= time
              || progress.position() >= ends.getOrDefault(partition, 0L)
              || progress.state() == State.TRUNCATING;
      return read && progress.oldest() >= time;
    }
  }

  private final Set<TopicPartition> cleared = new HashSet<>();

  TruncateClearance(GroupProgress group) {
    this.group = group;
  }

  /**
   * Takes the capture times of the truncates at which partitions are paused, and the progress of
   * all tied partitions.
   */
  void advance(Map<TopicPartition, Long> truncates, Map<TopicPartition, PartitionProgress> tied) {
    pending
        .entrySet()
        .removeIf(each -> !Objects.equals(truncates.get(each.getKey()), each.getValue().time));
    cleared.retainAll(pending.keySet());
    truncates.forEach(
        (partition, time) -> {
          if (!tied.containsKey(partition)) {
            return;
          }
          PendingTruncate truncate =
              pending.computeIfAbsent(
                  partition, first -> new PendingTruncate(time, group.endOffsets(tied.keySet())));
          if (tied.entrySet().stream()
              .allMatch(each -> truncate.follows(each.getKey(), each.getValue()))) {
            cleared.add(partition);
          }
        });
  }

  boolean isCleared(TopicPartition partition, long time) {
    return cleared.contains(partition) && requireNonNull(pending.get(partition)).time == time;
  }
}
