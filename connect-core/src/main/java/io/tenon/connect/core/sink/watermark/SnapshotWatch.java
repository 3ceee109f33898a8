package io.tenon.connect.core.sink.watermark;

import io.tenon.connect.core.offset.GroupProgress;
import io.tenon.connect.core.offset.PartitionProgress;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.time.Timer;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * Tells whether a source may still be sending its snapshot. It sends one table after another, so a
 * parent's rows can come hours after those of its children, and the sink has not caught up until
 * then.
 */
final class SnapshotWatch {
  private static final Duration INTERVAL = Duration.ofSeconds(1);

  private final GroupProgress group;
  private final Duration wait;
  private final Timer poll;
  private final Timer silence;
  private Map<TopicPartition, Long> ends = Map.of();

  SnapshotWatch(GroupProgress group, Duration wait, Clock clock) {
    this.group = group;
    this.wait = wait;
    poll = new Timer(clock);
    silence = new Timer(clock);
  }

  /**
   * A snapshot is over once a change has followed it, or when none of the connector's topics has
   * got a record for the length of the wait. Call this while records are waiting that the sink has
   * otherwise caught up with.
   */
  boolean isRunning(Collection<PartitionProgress> tied, Set<TopicPartition> all) {
    if (tied.stream().anyMatch(PartitionProgress::streams)) {
      return false;
    }
    if (poll.isDue()) {
      poll.dueIn(INTERVAL);
      Map<TopicPartition, Long> latest = group.endOffsets(all);
      if (!latest.equals(ends)) {
        ends = latest;
        silence.dueIn(wait);
      }
    }
    return !silence.isDue();
  }
}
