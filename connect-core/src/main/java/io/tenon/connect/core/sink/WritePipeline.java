package io.tenon.connect.core.sink;

import io.tenon.connect.core.changelog.ChainContext;
import io.tenon.connect.core.offset.ConsumerGroup;
import io.tenon.connect.core.offset.GroupProgress;
import io.tenon.connect.core.offset.RecordVersions;
import io.tenon.connect.core.offset.Rewind;
import io.tenon.connect.core.progress.StallMonitor;
import io.tenon.connect.core.progress.WaitReason;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.DeadLetterHandshake;
import io.tenon.connect.core.sink.buffer.HeapQuota;
import io.tenon.connect.core.sink.buffer.RecordBoundaries;
import io.tenon.connect.core.sink.buffer.RecordBuffer;
import io.tenon.connect.core.sink.buffer.RecordEncoder;
import io.tenon.connect.core.sink.buffer.UncommittedRecord;
import io.tenon.connect.core.sink.config.RowOptions;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.watermark.WatermarkExchange;
import io.tenon.connect.core.sink.watermark.WatermarkTracker;
import io.tenon.connect.core.sink.writer.BatchWriter;
import io.tenon.connect.core.sink.writer.SinkMetrics;
import io.tenon.connect.core.sink.writer.StoppedPartitions;
import io.tenon.connect.core.sink.writer.WriterContext;
import io.tenon.connect.core.sink.writer.WriterThread;
import io.tenon.connect.core.stage.StageChain;
import io.tenon.connect.core.stage.StageOptions;
import io.tenon.connect.core.store.TableCatalog;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.worker.PollTimeout;
import io.tenon.connect.core.worker.WorkerClients;
import io.tenon.connect.core.worker.WorkerConsumer;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;

/**
 * The task's side of the pipeline, to which a sink task hands each of its calls. The context and
 * the reporter are not thread-safe, and an exception from {@code preCommit} only makes the worker
 * rewind. So it is {@link #put} that reports bad records and throws the failures of the other
 * threads. For use by the task's thread.
 */
final class WritePipeline implements SinkPipeline {
  /**
   * How long {@link #put} waits for room in the buffer before it pauses the consumer and returns.
   * An ordinary batch is written sooner.
   */
  private static final Duration ROOM_LIMIT = Duration.ofMillis(1500);

  /** Shorter than the five seconds that a worker gives a task to stop. */
  private static final Duration FLUSH_LIMIT = Duration.ofSeconds(3);

  /** How long a commit waits for the worker's own dead letters before it is skipped. */
  private static final Duration DELIVERY_LIMIT = Duration.ofSeconds(1);

  private final String threadName;
  private final SinkTaskContext context;
  private final TableCatalog store;
  private final ControlRecordFilter controlRecords;
  private final RecordEncoder encoder;
  private final HeapQuota heap;
  private final RecordBuffer buffer;
  private final SinkMetrics metrics;
  private final DeadLetters deadLetters;
  private final DeadLetterHandshake handshake;
  private final ConsumedTopics topics;
  private final StallMonitor stalls;
  private final StoppedPartitions inDoubt;
  private final WriterContext writing;
  private final BatchWriter writer;
  private final @Nullable StageThread stages;

  private final PollTimeout pollTimeout;
  private final OffsetRestorer restorer;
  private final KeyChangeGate keyChanges;
  private final PartitionPauser pauser;
  private final WatermarkExchange exchange = new WatermarkExchange();

  /** Null unless the store can have foreign keys. */
  private final @Nullable WatermarkTracker watermarks;

  private @Nullable WriterThread thread;

  /**
   * The pipeline closes the store. Its stages get the {@link ChainContext} of the calling thread.
   */
  WritePipeline(
      String connector,
      String task,
      SinkOptions options,
      List<StageOptions> stageOptions,
      TableCatalog store,
      SinkTaskContext context,
      WorkerClients worker,
      Clock clock) {
    this.threadName = "tenon-writer-" + connector + "-" + task;
    this.context = context;
    this.store = store;
    ErrantRecordReporter reporter = context.errantRecordReporter();
    topics = new ConsumedTopics(worker.consumer(), context.configs());
    encoder =
        new RecordEncoder(
            options, reporter != null, topics::partitionsWhenAssigned, exchange::mayBeTied);
    heap = new HeapQuota(options.bufferBytes());
    WriteMode mode = WriteMode.of(options, store);
    RecordBoundaries boundaries =
        mode.storesProgress() ? RecordBoundaries.KEPT : RecordBoundaries.IGNORED;
    buffer = new RecordBuffer(options.batchSize(), heap, boundaries, clock);
    handshake = new DeadLetterHandshake(buffer, mode.storesProgress());
    metrics = new SinkMetrics(buffer, clock);
    controlRecords = new ControlRecordFilter(context.configs(), options, metrics.skipped);
    deadLetters = new DeadLetters(reporter, worker.deadLetters(), clock);
    stalls = new StallMonitor(connector + "-" + task, clock);
    inDoubt = new StoppedPartitions(buffer, store, metrics.tables, stalls, clock);
    writing =
        new WriterContext(options, buffer, handshake, metrics, inDoubt, stalls.watch(store), clock);
    writer = mode.newWriter(writing, topics, exchange, stalls);
    RecordVersions kafkaVersions = new RecordVersions(clock);
    ToLongFunction<SinkRecord> versions =
        mode.versionsFromKafka() ? kafkaVersions::next : record -> -1;
    WorkerConsumer consumer = worker.consumer();
    ConsumerGroup group =
        consumer == null
            ? null
            : mode.joinGroup(consumer, kafkaVersions, topics.truncateOrdering(options), clock);
    GroupProgress progress = group == null ? GroupProgress.OF_LONE_TASK : group.progress();
    keyChanges =
        new KeyChangeGate(
            writing,
            store,
            topics,
            create -> new LostDeleteCheck(create, consumer, progress, options.retry(), clock),
            versions,
            stalls.watch(store));
    watermarks =
        options.store() instanceof RowOptions rows
            ? new WatermarkTracker(exchange, progress, rows.foreignKeyWait(), clock)
            : null;
    restorer =
        new OffsetRestorer(
            group, mode.offsets(), context, writing.newRetrier(), stalls.watch(store));
    pauser = new PartitionPauser(context, buffer, restorer, keyChanges, inDoubt, watermarks);
    try {
      stages =
          stageOptions.isEmpty()
              ? null
              : new StageThread(
                  "tenon-stages-" + connector + "-" + task,
                  new StageChain<>(stageOptions, ChainContext.current(), metrics.group),
                  buffer,
                  encoder,
                  metrics,
                  stalls.watch((waiter, table) -> WaitReason.slowStage()));
    } catch (RuntimeException e) {
      heap.close();
      deadLetters.close();
      store.close();
      throw e;
    }
    pollTimeout = new PollTimeout("tenon-watchdog-" + connector + "-" + task, context, consumer);
    stalls.start();
    metrics.group.publish("sink", "connector", connector, "task", task);
    metrics.tables.publish(connector, task);
    metrics.group.publishTo(SinkTaskContext.class, context);
  }

  @Override
  public void assign(Collection<TopicPartition> partitions) {
    topics.assign(partitions);
    restorer.add(partitions);
    if (watermarks != null) {
      watermarks.assign(partitions);
    }
    pauser.assign(partitions);
    pauseOrResume(false);
  }

  @Override
  public void put(Collection<SinkRecord> poll) {
    pollTimeout.answered();
    Collection<SinkRecord> records = keyChanges.admit(controlRecords.apply(restorer.accept(poll)));
    reportFailures();
    if (!records.isEmpty() && stages != null) {
      stages.add(records, keyChanges::versionOf);
    } else if (!records.isEmpty()) {
      buffer.add(records.stream().map(this::read).toList());
    }
    if (thread == null) {
      thread = new WriterThread(threadName, writing, writer, store);
    }
    buffer.awaitRoom(buffer.held.isEmpty() ? ROOM_LIMIT : WatermarkTracker.INTERVAL);
    reportFailures();
    Set<TopicPartition> replaced = restorer.recreated();
    if (!replaced.isEmpty()
        && buffer.isDrained()
        && !buffer.held.hasAny(replaced)
        && deadLetters.isEmpty()) {
      revoke(replaced);
      assign(replaced);
    }
    orderTruncates();
    attendToStoppedPartitions();
    if (buffer.isEmpty() && deadLetters.hasNewDeliveries()) {
      // A replay of the dead letters waits for this commit, which costs an idle task nothing.
      context.requestCommit();
    }
    pauseOrResume(true);
  }

  /**
   * The offsets before which every record is durable or dead-lettered. It first gives the writer a
   * moment to finish, so that a stop or a rebalance replays nothing.
   */
  @Override
  public Map<TopicPartition, OffsetAndMetadata> preCommit(
      Map<TopicPartition, OffsetAndMetadata> consumed) {
    if (!deadLetters.awaitWorkerDeliveries(DELIVERY_LIMIT)) {
      pollTimeout.request();
      return Map.of();
    }
    if (deadLetters.isEmpty()) {
      handshake.setAllDelivered(true);
    }
    if (thread != null) {
      buffer.flush(FLUSH_LIMIT);
    }
    Map<TopicPartition, UncommittedRecord> firstUncommitted = firstUncommitted();
    if (pauser.pausesAny() || !firstUncommitted.isEmpty()) {
      pollTimeout.request();
    }
    Map<TopicPartition, OffsetAndMetadata> safe = restorer.committable(consumed, firstUncommitted);
    if (!safe.isEmpty()) {
      inDoubt.committing(firstUncommitted);
    }
    return safe;
  }

  /**
   * Another task may now write these partitions, so this task must not write any of their buffered
   * records afterwards.
   */
  @Override
  public void revoke(Collection<TopicPartition> partitions) {
    Set<TopicPartition> revoked = Set.copyOf(partitions);
    deadLetters.forget(revoked);
    keyChanges.revoke(revoked);
    if (!buffer.isEmpty() || exchange.isInUse()) {
      haltWriter();
      buffer.discard(revoked);
    }
    inDoubt.forget(revoked);
    writer.forget(revoked);
    restorer.remove(revoked);
    deadLetters.checkTopic();
  }

  @Override
  public void close() {
    stalls.close();
    pollTimeout.close();
    metrics.group.close();
    metrics.tables.close();
    heap.close();
    deadLetters.close();
    try (store;
        stages) {
      haltWriter();
    }
  }

  private Map<TopicPartition, UncommittedRecord> firstUncommitted() {
    Map<TopicPartition, UncommittedRecord> first = firstUnwritten();
    deadLetters.forEachUndelivered(
        (partition, uncommitted) ->
            first.merge(partition, uncommitted, UncommittedRecord::earlier));
    return first;
  }

  private BufferedRecord read(SinkRecord record) {
    BufferedRecord buffered = encoder.encode(record);
    buffered.kafkaVersion = keyChanges.versionOf(record);
    return buffered;
  }

  private Map<TopicPartition, UncommittedRecord> firstUnwritten() {
    return keyChanges.withHeld(inDoubt.firstUncommitted());
  }

  private void orderTruncates() {
    Map<TopicPartition, Rewind> rewinds =
        restorer.orderTruncates(
            this::firstUncommitted,
            () -> keyChanges.withHeld(new HashMap<>()),
            (partition, time) -> watermarks == null || watermarks.clearsTruncate(partition, time));
    if (!rewinds.isEmpty()) {
      revoke(rewinds.keySet());
      restorer.rewind(rewinds);
      assign(rewinds.keySet());
    }
  }

  private void attendToStoppedPartitions() {
    if (inDoubt.isEmpty()) {
      return;
    }
    Set<TopicPartition> released = inDoubt.toRelease();
    if (!released.isEmpty()) {
      revoke(released);
      assign(released);
    }
    inDoubt.failIfAllStopped(context.assignment());
    if (inDoubt.checkIfDue()) {
      context.requestCommit();
    }
  }

  private void haltWriter() {
    if (thread != null) {
      thread.halt();
      thread = null;
    }
  }

  private void reportFailures() {
    handshake.reportRejected(
        bad -> {
          metrics.tables.rejected(bad);
          deadLetters.report(bad);
        });
    deadLetters.checkDeliveries();
    handshake.setAllDelivered(deadLetters.isEmpty());
    Throwable failure = buffer.failure();
    if (failure != null) {
      throw new ConnectException(failure.getMessage(), failure);
    }
  }

  /**
   * Updates which partitions are paused, and asks the worker to call {@link #put} again soon while
   * there is work.
   */
  private void pauseOrResume(boolean afterPoll) {
    restorer.restore();
    pauser.update(afterPoll, this::firstUnwritten);
    if (pauser.pausesAny()
        || restorer.isBusy()
        || !inDoubt.isEmpty()
        || (watermarks != null && watermarks.isBusy())
        || !buffer.isEmpty()
        || !deadLetters.isEmpty()
        || buffer.failure() != null) {
      pollTimeout.request();
    } else {
      restorer.nextCheck().ifPresent(delay -> context.timeout(delay.toMillis()));
    }
  }
}
