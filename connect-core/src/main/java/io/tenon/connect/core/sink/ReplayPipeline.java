package io.tenon.connect.core.sink;

import io.tenon.connect.core.config.TaskConfigs;
import io.tenon.connect.core.sink.buffer.RecordEncoder;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.replay.QueueProgress;
import io.tenon.connect.core.sink.replay.Replayer;
import io.tenon.connect.core.store.TableCatalog;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.worker.PollTimeout;
import io.tenon.connect.core.worker.WorkerClients;
import io.tenon.connect.core.worker.WorkerDecoder;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;

/**
 * The task's side of a replay of dead letters. It stores no offsets of its own in the database: a
 * dead letter that is read again is recognised by its first position.
 */
final class ReplayPipeline implements SinkPipeline {
  /** How long a commit waits for the worker's own dead letters before it is skipped. */
  private static final Duration DELIVERY_LIMIT = Duration.ofSeconds(1);

  private final SinkTaskContext context;
  private final DeadLetters deadLetters;
  private final Replayer replayer;
  private final PollTimeout pollTimeout;

  /** The pipeline closes the store. */
  ReplayPipeline(
      Map<String, String> config,
      SinkOptions options,
      TableCatalog store,
      SinkTaskContext context,
      WorkerClients worker,
      Clock clock) {
    this.context = context;
    String connector = TaskConfigs.connectorName(config);
    String task = Integer.toString(TaskConfigs.number(config));
    deadLetters = new DeadLetters(context.errantRecordReporter(), worker.deadLetters(), clock);
    RecordEncoder encoder = new RecordEncoder(options, true);
    WorkerDecoder decoder = null;
    try {
      decoder = new WorkerDecoder(context);
      replayer =
          new Replayer(
              config,
              options,
              store,
              decoder,
              () -> QueueProgress.of(worker.consumer(), context.assignment()),
              (bad, cause) -> deadLetters.report(encoder.rejected(bad, cause)),
              clock);
    } catch (RuntimeException e) {
      if (decoder != null) {
        decoder.close();
      }
      deadLetters.close();
      store.close();
      throw e;
    }
    pollTimeout =
        new PollTimeout("tenon-watchdog-" + connector + "-" + task, context, worker.consumer());
    replayer.metrics().publish("sink", "connector", connector, "task", task);
    replayer.metrics().publishTo(SinkTaskContext.class, context);
  }

  @Override
  public void assign(Collection<TopicPartition> partitions) {
    // The worker pauses a partition again if it was paused when it was revoked.
    pauseOrResume();
  }

  @Override
  public void put(Collection<SinkRecord> poll) {
    pollTimeout.answered();
    boolean wasIdle = replayer.isIdle() && poll.isEmpty();
    poll.forEach(replayer::add);
    replayer.work();
    deadLetters.checkDeliveries();
    if (!wasIdle && replayer.isIdle()) {
      // The committed offset is how a user sees that the replay is done.
      context.requestCommit();
      pollTimeout.request();
    }
    pauseOrResume();
  }

  @Override
  public Map<TopicPartition, OffsetAndMetadata> preCommit(
      Map<TopicPartition, OffsetAndMetadata> consumed) {
    if (!deadLetters.awaitWorkerDeliveries(DELIVERY_LIMIT)) {
      pollTimeout.request();
      return Map.of();
    }
    Map<TopicPartition, Long> first = replayer.firstUnsettled();
    deadLetters.forEachUndelivered(
        (partition, bad) -> first.merge(partition, bad.offset(), Math::min));
    Map<TopicPartition, OffsetAndMetadata> safe = new HashMap<>(consumed);
    first.forEach(
        (partition, offset) ->
            safe.computeIfPresent(
                partition, (same, end) -> new OffsetAndMetadata(Math.min(offset, end.offset()))));
    if (!first.isEmpty()) {
      pollTimeout.request();
    }
    return safe;
  }

  @Override
  public void revoke(Collection<TopicPartition> partitions) {
    deadLetters.forget(partitions);
    replayer.forget(partitions);
    deadLetters.checkTopic();
  }

  @Override
  public void close() {
    pollTimeout.close();
    deadLetters.close();
    replayer.close();
  }

  private void pauseOrResume() {
    TopicPartition[] all = context.assignment().toArray(TopicPartition[]::new);
    if (replayer.isBusy()) {
      context.pause(all);
    } else {
      context.resume(all);
    }
    if (replayer.isBusy() || !replayer.isIdle() || !deadLetters.isEmpty()) {
      pollTimeout.request();
    }
  }
}
