package io.tenon.connect.core.offset;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.sink.watermark.Pauses;
import io.tenon.connect.core.sink.watermark.WatermarkExchange;
import io.tenon.connect.core.sink.watermark.WatermarkTracker;
import io.tenon.connect.core.time.ManualClock;
import io.tenon.connect.core.worker.FakeTopic;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

/** Tasks with one partition each keep a key's changes in order when its source alters the key. */
class KeyFormatBarrierTest {
  private static final Schema INT = key("shop.t.Key", "id", Schema.INT32_SCHEMA);
  private static final Schema BIGINT = key("shop.t.Key", "id", Schema.INT64_SCHEMA);
  private static final Schema RENAMED = key("shop.t.Key", "no", Schema.INT64_SCHEMA);

  private final ManualClock clock = new ManualClock(Instant.EPOCH);
  private final FakeTopic topic = new FakeTopic(2);
  private final Map<Integer, List<Sent>> sent = new HashMap<>();

  /** A null key stands for a transaction marker. */
  private record Sent(Schema key, long timestamp) {}

  @Test
  void newKeysWaitUntilEveryPartitionHasWrittenItsOldOnes() {
    send(0, INT, 5).send(0, BIGINT, 5).send(1, INT, 5).send(1, INT, 5).send(1, BIGINT, 5);
    ReadingTask first = new ReadingTask(0, true);
    ReadingTask second = new ReadingTask(1, true);

    assertThat(first.run()).containsExactly(0L);
    second.unwritten = Map.of(second.partition, 1L);
    assertThat(second.run()).containsExactly(0L, 1L);
    assertThat(first.run()).isEmpty();
    second.unwritten = Map.of();

    assertThat(second.run()).containsExactly(2L);
    assertThat(first.run()).containsExactly(1L);
  }

  @Test
  void changeIsNoticedAcrossARestartAndInAPartitionsFirstRecord() {
    topic.growTo(3);
    send(0, INT, 1).send(1, INT, 1);
    new ReadingTask(0, true).run();
    ReadingTask lagging = new ReadingTask(1, true);
    lagging.run();
    send(1, INT, 2).send(0, BIGINT, 3).send(2, BIGINT, 3);
    ReadingTask restarted = new ReadingTask(0, true);
    ReadingTask empty = new ReadingTask(2, true);

    assertThat(restarted.run()).isEmpty();
    assertThat(empty.run()).isEmpty();
    assertThat(lagging.run()).containsExactly(1L);
    assertThat(restarted.run()).containsExactly(1L);
    assertThat(empty.run()).containsExactly(0L);
  }

  @Test
  void partitionThatEndsWithATransactionMarkerHoldsNobodyUp() {
    send(0, INT, 1).send(1, INT, 1).send(1, null, 1).send(0, BIGINT, 2);
    new ReadingTask(1, true).run();

    assertThat(new ReadingTask(0, true).run()).containsExactly(0L, 1L);
  }

  @Test
  void waitingPartitionTellsTablesWithForeignKeysHowFarItHasRead() {
    send(0, INT, 1).send(1, INT, 1).send(0, BIGINT, 7);
    ReadingTask waiting = new ReadingTask(0, true);
    waiting.run();

    new WatermarkTracker(new WatermarkExchange(), waiting.group.progress(), Duration.ZERO, clock)
        .advance(
            waiting.paused,
            new Pauses(waiting.paused, Set.of(), Map.of(), waiting.group.atNewKeys()),
            Map::of);

    ReadingTask other = new ReadingTask(1, true);
    PartitionProgress told = other.group.progress().read(waiting.paused).get(waiting.partition);
    assertThat(told.state()).isEqualTo(PartitionProgress.State.FOLLOWING);
    assertThat(told.time()).isEqualTo(Duration.ofMillis(7).toNanos());
    other.run();
    assertThat(waiting.run()).containsExactly(1L);
    assertThat(waiting.group.atNewKeys()).isEmpty();
  }

  @Test
  void twoChangesInOneBacklogPassInTheirOrder() {
    send(0, INT, 1).send(0, RENAMED, 3).send(1, INT, 1).send(1, BIGINT, 2).send(1, RENAMED, 3);
    ReadingTask first = new ReadingTask(0, true);
    ReadingTask second = new ReadingTask(1, true);

    assertThat(second.run()).containsExactly(0L);
    assertThat(first.run()).containsExactly(0L);
    assertThat(second.run()).containsExactly(1L, 2L);
    assertThat(first.run()).containsExactly(1L);
  }

  @Test
  void sinkWithVersionsWaitsForNobodyAndRanksNewKeysAboveOldOnesOfTheSameMillisecond() {
    send(0, INT, 5).send(0, BIGINT, 5).send(1, INT, 5).send(1, INT, 5).send(1, INT, 5);
    ReadingTask first = new ReadingTask(0, false);
    ReadingTask second = new ReadingTask(1, false);

    assertThat(first.run()).containsExactly(0L, 1L);
    second.run();

    assertThat(first.versions.last(first.partition))
        .isGreaterThan(second.versions.last(second.partition));
  }

  @Test
  void keysOfOtherProducersMayDiffer() {
    send(0, key("Order", "id", Schema.INT32_SCHEMA), 1).send(1, INT, 1);
    send(0, key("Refund", "id", Schema.INT64_SCHEMA), 2);

    assertThat(new ReadingTask(0, true).run()).containsExactly(0L, 1L);
  }

  private KeyFormatBarrierTest send(int partition, Schema key, long timestamp) {
    topic.append(partition, timestamp);
    sent.computeIfAbsent(partition, first -> new ArrayList<>()).add(new Sent(key, timestamp));
    return this;
  }

  private static Schema key(String name, String column, Schema type) {
    return SchemaBuilder.struct().name(name).field(column, type).build();
  }

  /** Drives a {@link ConsumerGroup} as a sink task does. */
  private final class ReadingTask {
    private final TopicPartition partition;
    private final RecordVersions versions = new RecordVersions(clock);
    private final ConsumerGroup group;
    private Map<TopicPartition, Long> unwritten = Map.of();
    private Set<TopicPartition> paused = Set.of();
    private long consumed;

    ReadingTask(int number, boolean keepsOrder) {
      partition = FakeTopic.partition(number);
      group =
          new ConsumerGroup(
              topic.consumer(clock), null, versions, keepsOrder, TruncateOrdering.NONE, clock);
      consumed = group.assign(Set.of(partition), Map.of()).get(partition).offset();
    }

    /** Does all that is possible without another task, and returns the admitted offsets. */
    List<Long> run() {
      List<Long> admitted = new ArrayList<>();
      for (int poll = 0; poll < 8; poll++) {
        for (SinkRecord record : group.accept(paused.isEmpty() ? poll() : List.of(), this::seek)) {
          versions.next(record);
          admitted.add(record.kafkaOffset());
          consumed = record.kafkaOffset() + 1;
        }
        clock.advance(Duration.ofSeconds(1));
        paused = group.waiting(() -> unwritten);
        Map<TopicPartition, OffsetAndMetadata> safe =
            Map.of(partition, new OffsetAndMetadata(unwritten.getOrDefault(partition, consumed)));
        topic.commit(group.withMetadata(safe, safe, Map.of()));
      }
      return admitted;
    }

    private void seek(Map<TopicPartition, Long> offsets) {
      group.seeking(offsets);
      topic.seek(offsets);
    }

    private List<SinkRecord> poll() {
      List<SinkRecord> records = new ArrayList<>();
      for (SinkRecord bare : topic.poll(partition)) {
        Sent each = sent.get(partition.partition()).get((int) bare.kafkaOffset());
        if (each.key != null) {
          records.add(
              bare.newRecord(
                  "t",
                  bare.kafkaPartition(),
                  each.key,
                  new Struct(each.key),
                  null,
                  null,
                  each.timestamp));
        }
      }
      return records;
    }
  }
}
