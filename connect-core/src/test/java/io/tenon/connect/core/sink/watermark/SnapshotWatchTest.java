package io.tenon.connect.core.sink.watermark;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.offset.GroupProgress;
import io.tenon.connect.core.offset.PartitionProgress;
import io.tenon.connect.core.time.ManualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class SnapshotWatchTest {
  private static final TopicPartition ITEMS = new TopicPartition("items", 0);
  private static final Duration WAIT = Duration.ofMinutes(5);

  private final ManualClock clock = new ManualClock(Instant.EPOCH);
  private long end;

  private final SnapshotWatch watch =
      new SnapshotWatch(
          new GroupProgress() {
            @Override
            public Map<TopicPartition, Long> endOffsets(Set<TopicPartition> partitions) {
              return Map.of(ITEMS, end);
            }
          },
          WAIT,
          clock);

  @Test
  void snapshotRunsWhileAnyTopicGrows() {
    for (end = 0; end < 3; end++) {
      assertThat(isRunning(false)).isTrue();
      clock.advance(WAIT);
    }
    end--;

    assertThat(isRunning(false)).isFalse();
  }

  @Test
  void changeEndsTheSnapshot() {
    assertThat(isRunning(true)).isFalse();
  }

  private boolean isRunning(boolean streams) {
    return watch.isRunning(
        List.of(
            new PartitionProgress(
                PartitionProgress.State.TIED, false, streams, 0, 0, 0, 0, 0, 0, 0)),
        Set.of(ITEMS));
  }
}
