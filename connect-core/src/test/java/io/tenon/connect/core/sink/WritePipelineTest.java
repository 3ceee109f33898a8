package io.tenon.connect.core.sink;

import static io.tenon.connect.core.sink.Sinks.FIRST;
import static io.tenon.connect.core.sink.Sinks.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.worker.WorkerClients;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the pipeline tells Connect, with a store whose writes end when the test says so. */
class WritePipelineTest {
  private final HeldStore store = new HeldStore(Sinks.table("id"));
  private final RecordingContext context = new RecordingContext(Set.of(FIRST, SECOND));
  private WritePipeline pipeline;

  @AfterEach
  void close() {
    pipeline.close();
  }

  @Test
  void trickleIsWrittenAtOnceAndWhatArrivesMeanwhileIsOneBatch() throws InterruptedException {
    start(Map.of());
    pipeline.put(records(FIRST, 0, 1));
    assertThat(store.nextWrite()).containsExactly(0L);
    pipeline.put(records(FIRST, 1, 3));
    pipeline.put(records(FIRST, 3, 5));
    assertThat(context.timeoutMs).isPositive();
    store.finishWrites(1);
    assertThat(store.nextWrite()).containsExactly(1L, 2L, 3L, 4L);
  }

  @Test
  void offsetsAreThoseOfDurableRecordsAndOfRecordsThatNeverCame() throws InterruptedException {
    start(Map.of("batch.size", "3"));
    pipeline.put(records(FIRST, 0, 5));
    store.finishWrites(1);
    store.nextWrite();
    assertThat(store.nextWrite()).containsExactly(3L, 4L);
    assertThat(pipeline.preCommit(offsets(9, 7))).isEqualTo(offsets(3, 7));
    store.finishWrites(1);
    assertThat(pipeline.preCommit(offsets(9, 7))).isEqualTo(offsets(9, 7));
  }

  @ParameterizedTest
  @CsvSource({"batch.size,2", "buffer.max.bytes,3000"})
  void fullBufferPausesTheConsumerUntilThereIsRoom(String option, String limit)
      throws InterruptedException {
    start(Map.of(option, limit));
    pipeline.put(records(FIRST, 0, 1));
    store.nextWrite();
    assertThat(context.paused).isEmpty();
    pipeline.put(records(FIRST, 1, 20));
    assertThat(context.paused).containsExactlyInAnyOrder(FIRST, SECOND);

    store.finishWrites(20);
    assertThat(store.nextWrite()).hasSizeLessThan(5);
    pipeline.preCommit(offsets(20, 0));
    pipeline.put(List.of());
    assertThat(context.paused).isEmpty();
  }

  @Test
  void oneLargeRecordFillsTheBuffer() {
    start(Map.of("buffer.max.bytes", "1000000"));
    pipeline.put(
        List.of(
            new SinkRecord(
                "t", 0, null, 0, null, Map.of("blob", List.of("x".repeat(600_000))), 0)));
    assertThat(context.paused).isNotEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void noOffsetPassesABadRecordUntilItsReportHasSucceeded(boolean succeeds) {
    start(Map.of());
    store.finishWrites(10);
    List<SinkRecord> records = new ArrayList<>(records(FIRST, 0, 3));
    records.set(1, new SinkRecord("t", 0, null, "no number", null, Map.of(), 1));
    pipeline.put(records);
    assertThat(pipeline.preCommit(offsets(3, 0))).isEqualTo(offsets(1, 0));
    pipeline.put(List.of());
    assertThat(context.reported).containsExactly(records.get(1));
    assertThat(pipeline.preCommit(offsets(3, 0))).isEqualTo(offsets(1, 0));

    if (succeeds) {
      context.delivery.complete(null);
    } else {
      context.delivery.completeExceptionally(new IOException("the broker is away"));
      assertThatThrownBy(() -> pipeline.put(List.of())).hasMessageContaining("t-0@1");
    }
    assertThat(pipeline.preCommit(offsets(3, 0))).isEqualTo(offsets(succeeds ? 3 : 1, 0));
  }

  @Test
  void revokedPartitionsRecordsAreDroppedAndTheOthersAreWritten() throws InterruptedException {
    start(Map.of());
    pipeline.put(
        Stream.concat(records(FIRST, 0, 2).stream(), records(SECOND, 10, 12).stream()).toList());
    assertThat(store.nextWrite()).hasSize(4);
    pipeline.revoke(List.of(FIRST));
    pipeline.put(List.of());
    assertThat(store.nextWrite()).containsExactly(10L, 11L);
  }

  @Test
  void partitionThatWasPausedWhenItWasRevokedIsResumedWhenItComesBack() {
    start(Map.of());
    context.paused.add(FIRST);

    pipeline.assign(List.of(FIRST));

    assertThat(context.paused).isEmpty();
  }

  private void start(Map<String, String> settings) {
    Map<String, String> options = new HashMap<>(settings);
    options.putAll(
        Map.of(
            "insert.mode",
            "upsert",
            "unknown.fields",
            "ignore",
            "delivery.guarantee",
            "at_least_once"));
    pipeline =
        new WritePipeline(
            "test",
            "0",
            Sinks.transactional(options),
            List.of(),
            store,
            context,
            WorkerClients.of(context, true, Clock.SYSTEM),
            Clock.SYSTEM);
  }

  /** Each has its offset as its key. */
  private static List<SinkRecord> records(TopicPartition partition, long from, long to) {
    return LongStream.range(from, to)
        .mapToObj(
            offset ->
                new SinkRecord("t", partition.partition(), null, offset, null, Map.of(), offset))
        .toList();
  }

  private static Map<TopicPartition, OffsetAndMetadata> offsets(long first, long second) {
    return Map.of(FIRST, new OffsetAndMetadata(first), SECOND, new OffsetAndMetadata(second));
  }
}
