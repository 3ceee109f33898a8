package io.tenon.connect.core.sink.buffer;

import static io.tenon.connect.core.sink.Sinks.FIRST;
import static io.tenon.connect.core.sink.Sinks.SECOND;
import static io.tenon.connect.core.sink.Sinks.buffered;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.sink.Sinks;
import io.tenon.connect.core.time.ManualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(30)
class RecordBufferTest {
  private static final Duration HOUR = Duration.ofHours(1);

  private final ManualClock clock = new ManualClock(Instant.EPOCH);
  private final RecordBuffer buffer = buffer(3, RecordBoundaries.IGNORED);

  @Test
  void recordHoldsBackItsOffsetUntilItsTransactionHasCommitted() throws Exception {
    buffer.add(buffered(FIRST, 5, 6));
    buffer.add(buffered(SECOND, 9, 10));

    assertThat(offsets(buffer.nextBatch(Duration.ZERO))).containsExactly(5L, 6L, 9L);
    assertThat(uncommitted()).isEqualTo(Map.of(FIRST, 5L, SECOND, 9L));
    buffer.removeCommitted(3);
    assertThat(uncommitted()).isEqualTo(Map.of(SECOND, 10L));
    buffer.removeCommitted(buffer.nextBatch(Duration.ZERO).size());
    assertThat(buffer.isEmpty()).isTrue();
    assertThat(buffer.bytes()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"IGNORED, 2", "KEPT, 4"})
  void batchPartsTheResultsOfOneRecordOnlyIfItMay(RecordBoundaries boundaries, int size)
      throws Exception {
    RecordBuffer small = buffer(2, boundaries);
    small.add(buffered(FIRST, 0, 1, 1, 1, 2));

    assertThat(small.nextBatch(Duration.ZERO)).hasSize(size);
  }

  @Test
  void lingerCountsFromTheOldestRecord() throws Exception {
    buffer.add(buffered(FIRST, 0));
    BlockedCall<List<BufferedRecord>> writer = new BlockedCall<>(() -> buffer.nextBatch(HOUR));

    clock.advance(HOUR);
    buffer.add(buffered(FIRST, 1));

    assertThat(offsets(writer.result())).containsExactly(0L, 1L);
  }

  @Test
  void fullBatchEndsTheLinger() throws Exception {
    buffer.add(buffered(FIRST, 0));
    BlockedCall<List<BufferedRecord>> writer = new BlockedCall<>(() -> buffer.nextBatch(HOUR));

    buffer.add(buffered(FIRST, 1, 2, 3));

    assertThat(offsets(writer.result())).containsExactly(0L, 1L, 2L);
  }

  @Test
  void flushEndsTheLingerAndWaitsForTheWrite() throws Exception {
    buffer.add(buffered(FIRST, 0));
    BlockedCall<List<BufferedRecord>> writer = new BlockedCall<>(() -> buffer.nextBatch(HOUR));
    BlockedCall<Map<TopicPartition, Long>> task = new BlockedCall<>(this::flushed);

    buffer.removeCommitted(writer.result().size());

    assertThat(task.result()).isEmpty();
  }

  @Test
  void flushAfterOneThatTimedOutWaitsAQuarterOfItsTimeout() throws Exception {
    buffer.add(buffered(FIRST, 0));
    buffer.flush(Duration.ZERO);
    BlockedCall<Map<TopicPartition, Long>> task = new BlockedCall<>(this::flushed);

    clock.advance(HOUR.dividedBy(4));
    buffer.add(List.of());

    assertThat(task.result()).isEqualTo(Map.of(FIRST, 0L));
  }

  @Test
  void failureOfTheWriterEndsTheWaitForRoom() throws Exception {
    buffer.add(buffered(FIRST, 0, 1, 2, 3, 4, 5));
    BlockedCall<Throwable> task =
        new BlockedCall<>(
            () -> {
              buffer.awaitRoom(HOUR);
              return buffer.failure();
            });

    buffer.fail(new IllegalStateException("the writer has ended"));

    assertThat(task.result()).hasMessage("the writer has ended");
  }

  @Test
  void parkedRecordsTakeNoRoomAndLeadTheNextBatch() throws Exception {
    buffer.add(buffered(FIRST, 0, 1, 2));
    List<BufferedRecord> batch = buffer.nextBatch(Duration.ZERO);
    buffer.markDone(batch.subList(0, 1));
    buffer.removeSettled(3);

    assertThat(buffer.isDrained()).isTrue();
    assertThat(uncommitted()).isEqualTo(Map.of(FIRST, 1L));
    buffer.add(buffered(FIRST, 3, 4, 5, 6));
    assertThat(buffer.isFull()).isFalse();
    assertThat(offsets(buffer.nextBatch(Duration.ZERO))).containsExactly(1L, 2L, 3L, 4L, 5L);
  }

  @Test
  void resultsOfAPartitionThatWasRevokedDuringTheStagesAreDropped() throws Exception {
    buffer.addPending(List.of(pending(FIRST, 0), pending(SECOND, 7)));
    List<PendingRecord> batch = buffer.nextPending();
    assertThat(uncommitted()).isEqualTo(Map.of(FIRST, 0L, SECOND, 7L));

    buffer.discard(Set.of(FIRST));
    buffer.addStaged(batch, List.of(buffered(FIRST, 0).get(0), buffered(SECOND, 7).get(0)));
    buffer.removePending(batch);

    assertThat(offsets(buffer.nextBatch(Duration.ZERO))).containsExactly(7L);
    buffer.removeCommitted(1);
    assertThat(buffer.bytes()).isZero();
  }

  private RecordBuffer buffer(int batchSize, RecordBoundaries boundaries) {
    return new RecordBuffer(batchSize, () -> Long.MAX_VALUE / 2, boundaries, clock);
  }

  private Map<TopicPartition, Long> flushed() {
    buffer.flush(HOUR);
    return uncommitted();
  }

  private Map<TopicPartition, Long> uncommitted() {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    buffer.firstUncommitted().forEach((partition, first) -> offsets.put(partition, first.offset()));
    return offsets;
  }

  private static PendingRecord pending(TopicPartition partition, long offset) {
    return new PendingRecord(Sinks.record(partition, offset), 100, -1);
  }

  private static List<Long> offsets(List<BufferedRecord> records) {
    return records.stream().map(record -> record.offset).toList();
  }
}
