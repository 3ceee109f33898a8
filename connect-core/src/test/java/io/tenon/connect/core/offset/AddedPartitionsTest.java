package io.tenon.connect.core.offset;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.time.ManualClock;
import io.tenon.connect.core.worker.FakeTopic;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

/** Tasks with one partition each keep a key's changes in order while their topic grows. */
class AddedPartitionsTest {
  private static final Duration PRODUCER_REFRESH_DELAY = Duration.ofMinutes(6);

  private final ManualClock clock = new ManualClock(Instant.EPOCH);
  private final FakeTopic topic = new FakeTopic(2);

  @Test
  void addedPartitionWaitsUntilEveryOldPartitionHasCommittedItsBacklog() {
    Task first = new Task(0);
    Task second = new Task(1);
    topic.append(0, 10).append(1, 10).growTo(4).append(2, 20);
    Task added = new Task(2);

    assertThat(added.run()).isEmpty();
    assertThat(added.paused).containsExactly(FakeTopic.partition(2));
    assertThat(first.run()).containsExactly(0L);
    assertThat(added.run()).isEmpty();
    assertThat(second.run()).containsExactly(0L);
    assertThat(added.run()).containsExactly(0L);
    assertThat(added.paused).isEmpty();
  }

  @Test
  void recordThatIsBufferedAndNotWrittenHoldsTheAddedPartitionBack() {
    Task first = new Task(0);
    Task second = new Task(1);
    topic.append(0, 10).growTo(4).append(2, 20);
    Task added = new Task(2);
    first.unwritten = Map.of(FakeTopic.partition(0), 0L);

    assertThat(first.run()).containsExactly(0L);
    second.run();
    assertThat(added.run()).isEmpty();

    first.unwritten = Map.of();
    first.run();
    assertThat(added.run()).containsExactly(0L);
  }

  @Test
  void addedPartitionIsReadInRoundsUntilAllProducersHaveLearnedOfTheGrowth() {
    Task first = new Task(0);
    Task second = new Task(1);
    topic.growTo(4);
    Task added = new Task(2);
    first.run();
    second.run();

    clock.advance(PRODUCER_REFRESH_DELAY.minusSeconds(10));
    first.run();
    second.run();
    topic.append(0, 10).append(2, 20);
    assertThat(added.run()).isEmpty();
    first.run();
    assertThat(added.run()).containsExactly(0L);

    clock.advance(Duration.ofSeconds(10));
    first.run();
    second.run();
    topic.append(0, 30).append(2, 40);
    assertThat(added.run()).containsExactly(1L);
    assertThat(List.of(first, second, added)).noneMatch(task -> task.group.isBusy());
  }

  @Test
  void afterAnUnevenGrowthOldPartitionsStopAtTheFirstAddedRecordUntilAllHaveReachedIt() {
    Task first = new Task(0);
    Task second = new Task(1);
    topic.append(0, 10).append(1, 11).growTo(3).append(2, 20).append(0, 21).append(1, 22);
    Task added = new Task(2);

    assertThat(first.run()).containsExactly(0L);
    assertThat(added.run()).isEmpty();
    assertThat(second.run()).containsExactly(0L, 1L);
    assertThat(first.run()).containsExactly(1L);
    assertThat(added.run()).containsExactly(0L);
  }

  @Test
  void noPartitionWaitsIfTheSinkDoesNotDependOnOrder() {
    new Task(0, false);
    topic.append(0, 10).growTo(3).append(2, 20);

    assertThat(new Task(2, false).run()).containsExactly(0L);
  }

  /** Drives a {@link ConsumerGroup} as a sink task does. */
  private final class Task {
    private final TopicPartition partition;
    private final ConsumerGroup group;
    private Map<TopicPartition, Long> unwritten = Map.of();
    private Set<TopicPartition> paused = Set.of();

    Task(int number) {
      this(number, true);
    }

    Task(int number, boolean keepsOrder) {
      partition = FakeTopic.partition(number);
      group =
          new ConsumerGroup(
              topic.consumer(clock),
              null,
              new RecordVersions(clock),
              keepsOrder,
              TruncateOrdering.NONE,
              clock);
      group.assign(Set.of(partition), Map.of());
    }

    /**
     * Polls and commits, enough times to do all that is possible without another task. Returns the
     * offsets of the records that were admitted.
     */
    List<Long> run() {
      List<Long> admitted = new ArrayList<>();
      for (int poll = 0; poll < 3; poll++) {
        List<SinkRecord> records = paused.isEmpty() ? topic.poll(partition) : List.of();
        group.accept(records, topic::seek).forEach(record -> admitted.add(record.kafkaOffset()));
        clock.advance(Duration.ofMillis(250));
        paused = group.waiting(() -> unwritten);
        long safe = unwritten.getOrDefault(partition, topic.position(partition));
        Map<TopicPartition, OffsetAndMetadata> offsets =
            Map.of(partition, new OffsetAndMetadata(safe));
        topic.commit(group.withMetadata(offsets, offsets, Map.of()));
      }
      return admitted;
    }
  }
}
