package io.tenon.connect.core.sink;

import io.tenon.connect.core.failure.Retry;
import io.tenon.connect.core.stage.StageChain;
import io.tenon.connect.core.stage.StageOptions;
import io.tenon.connect.core.table.AppendStore;
import io.tenon.connect.core.table.TableCatalog;
import io.tenon.connect.core.table.TableStore;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;

/**
 * The task's side of the pipeline: a sink task hands each of its calls on to this. The context and
 * the reporter are not thread-safe, and an exception from {@code preCommit} only rewinds, so
 * reporting, pausing and failing all happen in {@link #put}.
 */
public final class WritePipeline implements AutoCloseable {
  /** How soon Connect is to call {@link #put} again while the writer has work. */
  private static final long CALL_BACK_MS = 20;

  /**
   * How long {@link #put} waits for room before it pauses the consumer and lets it poll. An
   * ordinary batch ends sooner. That matters, since a worker forgets the call-back when a user
   * resumes the connector, and a paused consumer then waits for the next offset commit.
   */
  private static final Duration ROOM_LIMIT = Duration.ofMillis(1500);

  /** Inside the five seconds that a worker gives a task to stop. */
  private static final Duration FLUSH_LIMIT = Duration.ofSeconds(3);

  private final String threadName;
  private final SinkTaskContext context;
  private final TableCatalog store;
  private final EventReader events;
  private final HeapShare heap;
  private final RecordBuffer buffer;
  private final SinkMetrics metrics;
  private final DeadLetters deadLetters;
  private final BatchWriter writer;
  private final @Nullable StageThread stages;

  private final @Nullable Assignment assignment;
  private @Nullable WriterThread thread;
  private boolean paused;

  /** The pipeline closes the store. */
  public WritePipeline(
      String connector,
      String task,
      SinkOptions options,
      List<StageOptions> stageOptions,
      TableCatalog store,
      SinkTaskContext context) {
    this.threadName = "tenon-writer-" + connector + "-" + task;
    this.context = context;
    this.store = store;
    ErrantRecordReporter reporter = context.errantRecordReporter();
    events = new EventReader(options, reporter != null);
    heap = new HeapShare(options.bufferBytes());
    buffer = new RecordBuffer(options.batchSize(), heap);
    metrics = new SinkMetrics(buffer);
    deadLetters = new DeadLetters(reporter);
    OffsetLedger ledger =
        options.exactlyOnce() && store instanceof TableStore tables
            ? new OffsetLedger(tables)
            : null;
    assignment =
        ledger == null
            ? null
            : new Assignment(
                ledger, context, new Retry(options.retry(), metrics.retries::increment));
    writer =
        store instanceof AppendStore appending
            ? new AppendWriter(options, buffer, appending, metrics)
            : new TransactionWriter(options, buffer, (TableStore) store, metrics, ledger);
    try {
      stages =
          stageOptions.isEmpty()
              ? null
              : new StageThread(
                  "tenon-stages-" + connector + "-" + task,
                  new StageChain<>(stageOptions, metrics.bean),
                  buffer,
                  events,
                  metrics,
                  options.keepsIntents() || ledger != null);
    } catch (RuntimeException e) {
      heap.close();
      store.close();
      throw e;
    }
    metrics.bean.publish("sink", "connector", connector, "task", task);
    metrics.bean.publishTo(SinkTaskContext.class, context);
  }

  public void assign(Collection<TopicPartition> partitions) {
    if (assignment != null) {
      assignment.add(partitions);
      if (!assignment.place()) {
        holdConsumer(true);
        context.timeout(CALL_BACK_MS);
      }
    }
  }

  public void put(Collection<SinkRecord> records) {
    if (assignment != null) {
      assignment.polled();
    }
    reportFailures();
    if (!records.isEmpty() && stages != null) {
      stages.add(records);
    } else if (!records.isEmpty()) {
      buffer.add(records.stream().map(events::read).toList());
    }
    if (thread == null) {
      thread = new WriterThread(threadName, buffer, writer, store);
    }
    buffer.awaitRoom(ROOM_LIMIT);
    reportFailures();
    holdConsumer((assignment != null && !assignment.place()) || buffer.isFull());
    if (paused || !buffer.isEmpty() || !deadLetters.isEmpty() || buffer.failure() != null) {
      context.timeout(CALL_BACK_MS);
    }
  }

  /**
   * The offsets before which every record is durable or dead-lettered. It first gives the writer a
   * moment to finish, so that a stop or a rebalance replays nothing.
   */
  public Map<TopicPartition, OffsetAndMetadata> preCommit(
      Map<TopicPartition, OffsetAndMetadata> consumed) {
    if (thread != null) {
      buffer.awaitWritten(FLUSH_LIMIT);
    }
    Map<TopicPartition, Long> firstOpen = buffer.firstOpenOffsets();
    deadLetters.forEachUndelivered(
        (partition, offset) -> firstOpen.merge(partition, offset, Math::min));
    Map<TopicPartition, OffsetAndMetadata> safe = new HashMap<>(consumed);
    firstOpen.forEach(
        (partition, offset) ->
            safe.computeIfPresent(
                partition,
                (same, end) -> offset < end.offset() ? new OffsetAndMetadata(offset) : end));
    if (paused || !firstOpen.isEmpty()) {
      context.timeout(CALL_BACK_MS);
    }
    return assignment == null ? safe : assignment.committable(safe, firstOpen.keySet());
  }

  /** Another task may now write these partitions, so nothing older of ours may follow it. */
  public void revoke(Collection<TopicPartition> partitions) {
    Set<TopicPartition> revoked = Set.copyOf(partitions);
    deadLetters.forget(revoked);
    if (!buffer.isEmpty()) {
      haltWriter();
      buffer.discard(revoked);
    }
    if (assignment != null) {
      assignment.remove(revoked);
    }
  }

  @Override
  public void close() {
    metrics.bean.close();
    heap.close();
    try (store;
        stages) {
      haltWriter();
    }
  }

  private void haltWriter() {
    if (thread != null) {
      thread.halt();
      thread = null;
    }
  }

  private void reportFailures() {
    Event bad;
    while ((bad = buffer.firstRejected()) != null) {
      deadLetters.report(bad);
      buffer.firstRejectedReported();
    }
    deadLetters.checkDeliveries();
    if (deadLetters.isEmpty()) {
      buffer.reportsDelivered();
    }
    Throwable failure = buffer.failure();
    if (failure != null) {
      throw new ConnectException(failure.getMessage(), failure);
    }
  }

  /** Pausing is repeated, because a rebalance may have brought new partitions. */
  private void holdConsumer(boolean hold) {
    if (hold) {
      context.pause(context.assignment().toArray(TopicPartition[]::new));
    } else if (paused) {
      context.resume(context.assignment().toArray(TopicPartition[]::new));
    }
    paused = hold;
  }
}
