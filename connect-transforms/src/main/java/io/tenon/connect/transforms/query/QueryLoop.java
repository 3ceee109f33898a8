package io.tenon.connect.transforms.query;

import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.core.config.TaskConfigs;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.source.Handover;
import io.tenon.connect.core.stage.StageChain;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.transforms.kafka.PartitionReader;
import io.tenon.connect.transforms.kafka.TruncatedLogException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTaskContext;

/**
 * The main loop of a query task, which runs on the source's thread. After an outage, or when a
 * topic has grown, it resumes from its cursors with new clients.
 */
public final class QueryLoop implements Handover.RecordProducer {
  private static final long TOPIC_CHECK_NANOS = TimeUnit.SECONDS.toNanos(2);

  /**
   * A consumer keeps its old offsets when a topic is deleted and recreated. So records are handed
   * over only if their topic's id was confirmed this recently, which is too short a time for a
   * topic to be deleted, recreated, filled and found again.
   */
  private static final long CONFIRMATION_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private final StreamOptions options;
  private final Handover handover;
  private final QueryMetrics metrics = new QueryMetrics();
  private final PartitionCursors cursors;
  private final Retrier retrier;
  private final QueryBatch.TaskResources resources;
  private final Clock clock;
  private long heartbeatAt;

  public QueryLoop(
      Map<String, String> config, SourceTaskContext context, Handover handover, Clock clock) {
    options = StreamOptions.of(config);
    this.handover = handover;
    this.clock = clock;
    heartbeatAt = clock.nanoTime();
    int task = TaskConfigs.number(config);
    cursors =
        new PartitionCursors(
            options, task, TaskConfigs.count(config), context.offsetStorageReader(), clock);
    retrier = new Retrier(options.retry(), clock, metrics.retries::increment);
    RecordDecoder decoder = new RecordDecoder(options);
    StageChain<SourceRecord> stages = new StageChain<>(config, metrics.group);
    resources =
        new QueryBatch.TaskResources(
            options,
            decoder,
            stages,
            new DeadLetterTopic(options, metrics, clock),
            handover,
            metrics);
  }

  @Override
  public String name() {
    return "query";
  }

  @Override
  public MetricGroup metrics() {
    return metrics.group;
  }

  @Override
  public void abort(Thread thread) {
    resources.stages().abort(thread);
  }

  @Override
  public void run() {
    while (handover.isOpen()) {
      retrier.run(this::read);
    }
  }

  @Override
  public void close() {
    DeadLetterTopic deadLetters = resources.deadLetters();
    try (deadLetters) {
      resources.stages().close();
    }
  }

  private void read() {
    try (TopicAdmin admin = new TopicAdmin(options.client());
        PartitionReader reader = new PartitionReader(options.client(), clock)) {
      cursors.refresh(admin);
      cursors.requireInRange(admin);
      try (LagMonitor lag = new LagMonitor(admin, cursors.positions(), metrics.lag, clock)) {
        readBatches(
            admin, new OrderedReader(reader, cursors, admin, options.growthMerge(), clock), lag);
      } catch (TruncatedLogException e) {
        // A recreated topic can look like a truncated log. This throws the right error for it.
        cursors.refresh(admin);
        throw new MisconfigurationException(
            e.getMessage()
                + ", and their results stay in the output. To read the records that have taken"
                + " their place, stop the connector and alter that partition's offset to the first"
                + " that was lost",
            e);
      }
    }
  }

  /**
   * Returns when the task stops or a topic has grown. The records of the last poll are then read
   * again.
   */
  private void readBatches(TopicAdmin admin, OrderedReader reader, LagMonitor lag) {
    OutputPartitioner partitioner = new OutputPartitioner(options, admin, metrics, clock);
    long checkedAt = clock.nanoTime();
    while (handover.isOpen()) {
      // The positions come with the records, so that no outage can occur between handing over a
      // batch's results and advancing its cursors.
      OrderedReader.Polled polled = reader.poll();
      if (!polled.records().isEmpty()) {
        QueryBatch batch = new QueryBatch(resources, partitioner, polled, cursors);
        if (anyHasGrown(batch.topics(), admin)) {
          return;
        }
        batch.run();
        retrier.succeeded();
      }
      polled.positions().forEach((partition, next) -> cursors.of(partition).next = next);
      lag.reached(polled.positions());
      sendHeartbeats();
      // This check also detects an outage of the brokers, which a consumer's poll does not report.
      if (clock.nanoTime() - checkedAt > TOPIC_CHECK_NANOS) {
        if (anyHasGrown(cursors.topics(), admin)) {
          return;
        }
        checkedAt = clock.nanoTime();
        retrier.succeeded();
      }
    }
  }

  private static boolean anyHasGrown(Collection<SourceTopic> topics, TopicAdmin admin) {
    for (SourceTopic topic : topics) {
      if (topic.refresh(admin, CONFIRMATION_NANOS)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Connect stores an offset only with a record, so a partition whose records were all filtered out
   * needs a heartbeat. A heartbeat has no key and no value, which every converter accepts.
   */
  private void sendHeartbeats() {
    if (options.heartbeatTopic().isEmpty()
        || clock.nanoTime() - heartbeatAt < TimeUnit.MILLISECONDS.toNanos(options.heartbeatMs())) {
      return;
    }
    heartbeatAt = clock.nanoTime();
    List<SourceRecord> heartbeats = new ArrayList<>();
    for (PartitionCursor cursor : cursors.all()) {
      if (cursor.next > cursor.handedOver) {
        heartbeats.add(
            new SourceRecord(
                cursor.key,
                cursor.handOver(cursor.next, cursor.lastRead),
                options.heartbeatTopic(),
                null,
                null));
      }
    }
    metrics.heartbeats.add(heartbeats.size());
    handover.give(heartbeats);
  }
}
