package io.tenon.connect.core.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.offset.ConsumerGroup;
import io.tenon.connect.core.offset.RecordVersions;
import io.tenon.connect.core.offset.TruncateOrdering;
import io.tenon.connect.core.time.ManualClock;
import io.tenon.connect.core.worker.FakeTopic;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The create of a changed key waits in partition 0, and another task has partition 1. */
class LostDeleteCheckTest {
  private static final TopicPartition OTHER = FakeTopic.partition(1);
  private static final long CREATED = 10;

  private final ManualClock clock = new ManualClock(Instant.EPOCH);
  private final FakeTopic topic = new FakeTopic(2);
  private final ConsumerGroup otherTask = join();
  private final LostDeleteCheck check =
      new LostDeleteCheck(
          new SinkRecord("t", 0, null, null, null, null, 0, CREATED, TimestampType.CREATE_TIME),
          topic.consumer(clock),
          join().progress(),
          new Retrier.Policy(20_000, 1, 1, 0),
          clock);

  @BeforeEach
  void assign() {
    otherTask.assign(Set.of(OTHER), Map.of());
  }

  @Test
  void deleteIsLostOnceTheOtherPartitionIsWrittenPastTheCreatesTime() {
    topic.append(1, CREATED - 1).append(1, CREATED).append(1, CREATED + 1);

    assertThat(isLostAfterCommit(1, Map.of(OTHER, 1L))).isFalse();
    assertThat(isLostAfterCommit(2, Map.of(OTHER, 2L))).isTrue();
  }

  @Test
  void trailingTransactionMarkerCountsAsWritten() {
    topic.append(1, CREATED - 1).append(1, CREATED - 1);

    assertThat(isLostAfterCommit(0, Map.of(OTHER, 0L))).isFalse();
    assertThat(isLostAfterCommit(1, Map.of())).isTrue();
  }

  @Test
  void taskFailsOnlyIfTheOtherPartitionStandsStill() {
    IntStream.range(0, 9).forEach(record -> topic.append(1, CREATED));
    for (long offset : new long[] {1, 2, 3, 4, 5, 6, 6, 6, 6, 6}) {
      assertThat(isLostAfterCommit(offset, Map.of(OTHER, offset))).isFalse();
    }

    assertThatThrownBy(() -> isLostAfterCommit(6, Map.of(OTHER, 6L)))
        .hasMessageContaining("no task has written the delete");
  }

  /** The other task reads to the end of its partition, and commits this offset. */
  private boolean isLostAfterCommit(long offset, Map<TopicPartition, Long> unwritten) {
    clock.advance(Duration.ofSeconds(5));
    topic.poll(OTHER);
    otherTask.accept(List.of(), topic::seek);
    otherTask.waiting(() -> unwritten);
    Map<TopicPartition, OffsetAndMetadata> safe = Map.of(OTHER, new OffsetAndMetadata(offset));
    topic.commit(otherTask.withMetadata(safe, safe, Map.of()));
    return check.isLost();
  }

  private ConsumerGroup join() {
    return new ConsumerGroup(
        topic.consumer(clock),
        null,
        new RecordVersions(clock),
        false,
        TruncateOrdering.NONE,
        clock);
  }
}
