package io.tenon.connect.core.sink.watermark;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.offset.PartitionProgress;
import io.tenon.connect.core.offset.PartitionProgress.State;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.time.Timer;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The time up to which all of a connector's partitions have been read.
 *
 * <p>In a source's own order, the partition that is furthest behind can always go on. Plain records
 * may have any timestamps, so that partition can be paused by records that wait for what the
 * watermark holds back. It is then left out of the watermark until it has overtaken the others.
 */
final class ReadWatermark {
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private final Timer patience;
  private final Set<TopicPartition> leftOut = new HashSet<>();
  private long time = Long.MIN_VALUE;
  private @Nullable TopicPartition laggard;

  ReadWatermark(Clock clock) {
    patience = new Timer(clock);
    patience.dueIn(PATIENCE);
  }

  /** The waiting records need the watermark to reach the time {@code needed}. */
  void advance(Map<TopicPartition, PartitionProgress> partitions, CatchUpMarks marks, long needed) {
    long before = time;
    time = needed;
    laggard = null;
    Map<TopicPartition, Long> reached = new HashMap<>();
    partitions.forEach(
        (partition, progress) -> {
          long own = Math.max(progress.time(), marks.timeReached(partition, progress));
          reached.put(partition, own);
          if (own < time && !leftOut.contains(partition)) {
            time = own;
            laggard = partition;
          }
        });
    leftOut.removeIf(
        partition -> time > Long.MIN_VALUE && reached.getOrDefault(partition, time) >= time);
    boolean stuck =
        time == before
            && laggard != null
            && requireNonNull(partitions.get(laggard)).state() == State.BLOCKED
            && partitions.values().stream().noneMatch(each -> each.state() == State.WRITING);
    if (!stuck) {
      patience.dueIn(PATIENCE);
    } else if (patience.isDue()) {
      partitions.keySet().stream()
          .filter(partition -> requireNonNull(partitions.get(partition)).state() == State.BLOCKED)
          .forEach(leftOut::add);
    }
  }

  long time() {
    return time;
  }

  /** Null if the watermark has reached the time that is needed. */
  @Nullable TopicPartition laggard() {
    return laggard;
  }

  void clear() {
    leftOut.clear();
    patience.dueIn(PATIENCE);
  }
}
