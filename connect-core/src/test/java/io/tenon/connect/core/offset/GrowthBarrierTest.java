package io.tenon.connect.core.offset;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.time.ManualClock;
import io.tenon.connect.core.worker.FakeTopic;
import io.tenon.connect.core.worker.WorkerConsumer;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class GrowthBarrierTest {
  private final ManualClock clock = new ManualClock(Instant.EPOCH);
  private final FakeTopic topic = new FakeTopic(2);
  private final WorkerConsumer consumer = topic.consumer(clock);

  @Test
  void afterAnEvenGrowthTheBarrierIsTheEndOffsetAfterSixMinutesAndStaysThere() {
    topic.append(0, 10).growTo(4).append(2, 20);
    GrowthBarrier barrier = new GrowthBarrier(FakeTopic.partition(0), 4, 0, clock);

    clock.advance(Duration.ofMinutes(6));
    barrier.locate(consumer);
    assertThat(barrier.isReachedAt(Long.MAX_VALUE)).isFalse();

    topic.append(0, 30);
    clock.advance(Duration.ofMillis(1));
    barrier.locate(consumer);
    topic.append(0, 40);
    barrier.locate(consumer);
    assertThat(barrier.isReachedAt(1)).isFalse();
    assertThat(barrier.isReachedAt(2)).isTrue();
    assertThat(barrier.limit()).isEmpty();
  }

  @Test
  void afterAnUnevenGrowthTheBarrierIsAtTheEarliestRecordOfAnyAddedPartition() {
    topic.append(0, 10).growTo(5);
    GrowthBarrier barrier = new GrowthBarrier(FakeTopic.partition(0), 5, 2, clock);
    barrier.locate(consumer);
    assertThat(barrier.limit()).isEmpty();

    topic.append(0, 19).append(4, 20).append(0, 21).append(2, 22).append(0, 23);
    barrier.locate(consumer);

    assertThat(barrier.limit()).hasValue(2);
  }

  @Test
  void afterAnUnevenGrowthWithNoAddedRecordTheBarrierIsTheEndOffsetAfterSixMinutes() {
    topic.append(0, 10).growTo(3);
    GrowthBarrier barrier = new GrowthBarrier(FakeTopic.partition(0), 3, 2, clock);

    clock.advance(Duration.ofMinutes(6).plusMillis(1));
    barrier.locate(consumer);

    assertThat(barrier.limit()).hasValue(1);
  }
}
