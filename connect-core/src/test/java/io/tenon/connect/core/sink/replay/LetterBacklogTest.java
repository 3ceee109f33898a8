package io.tenon.connect.core.sink.replay;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.sink.replay.LetterBacklog.Received;
import io.tenon.connect.core.time.ManualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

class LetterBacklogTest {
  private static final TopicPartition READ = new TopicPartition("dead", 0);
  private static final TopicPartition SLOW = new TopicPartition("dead", 1);

  private final ManualClock clock = new ManualClock(Instant.EPOCH);
  private final LetterBacklog backlog = new LetterBacklog(1 << 20, clock);

  @Test
  void childIsCarriedOverUntilEveryPartitionIsRead() {
    Received child = arrive();
    clock.advance(Duration.ofMillis(300));
    assertThat(carriesOver(child, 0, 2)).isTrue();

    clock.advance(Duration.ofSeconds(1));
    assertThat(backlog.isDue()).as("a round in which nothing is new").isFalse();
    clock.advance(Duration.ofSeconds(2));
    assertThat(carriesOver(child, 0, 2)).isTrue();

    arrive();
    clock.advance(Duration.ofMillis(300));
    assertThat(carriesOver(child, 2, 2)).isFalse();
  }

  @Test
  void orphanIsRejectedThoughTheTopicKeepsGrowing() {
    Received orphan = arrive();
    clock.advance(Duration.ofSeconds(3));
    assertThat(carriesOver(orphan, 0, 2)).isTrue();

    clock.advance(Duration.ofSeconds(3));
    assertThat(carriesOver(orphan, 2, 5)).isFalse();
  }

  /** Runs a round in which a foreign key refuses the dead letter. */
  private boolean carriesOver(Received letter, long position, long end) {
    assertThat(backlog.isDue()).isTrue();
    backlog.startRound(
        new QueueProgress(Map.of(READ, 1L, SLOW, position), Map.of(READ, 1L, SLOW, end)));
    boolean carried = backlog.carryOver(letter);
    backlog.gatherMore();
    return carried;
  }

  private Received arrive() {
    backlog.add(new SinkRecord("dead", 0, null, null, null, null, 0), null, 10);
    return backlog.letters().iterator().next();
  }
}
