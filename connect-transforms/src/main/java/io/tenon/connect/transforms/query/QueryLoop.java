package io.tenon.connect.transforms.query;

import io.tenon.connect.core.failure.Retry;
import io.tenon.connect.core.plugin.Metrics;
import io.tenon.connect.core.plugin.TaskConfigs;
import io.tenon.connect.core.source.Handover;
import io.tenon.connect.core.stage.StageChain;
import io.tenon.connect.core.stage.StageOptions;
import io.tenon.connect.transforms.kafka.Brokers;
import io.tenon.connect.transforms.kafka.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTaskContext;

/** One task's reading, on a thread of its own. After an outage it goes on with new clients. */
public final class QueryLoop implements Handover.Work {
  private static final long SURVEY_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final StreamOptions options;
  private final Handover handover;
  private final QueryMetrics metrics = new QueryMetrics();
  private final Cursors cursors;
  private final Retry retry;
  private final Batch.Parts parts;
  private long heartbeatAt = System.nanoTime();

  public QueryLoop(Map<String, String> config, SourceTaskContext context, Handover handover) {
    options = StreamOptions.of(config);
    this.handover = handover;
    int task = TaskConfigs.number(config);
    cursors = new Cursors(options, task, TaskConfigs.count(config), context.offsetStorageReader());
    retry = new Retry(options.retry(), metrics.retries::increment);
    RecordDecoder decoder = new RecordDecoder(options);
    StageChain<SourceRecord> stages = new StageChain<>(StageOptions.of(config), metrics.bean);
    parts =
        new Batch.Parts(
            options, decoder, stages, new DeadLetterTopic(options, metrics), handover, metrics);
  }

  @Override
  public String name() {
    return "query";
  }

  @Override
  public Metrics metrics() {
    return metrics.bean;
  }

  @Override
  public void abort(Thread thread) {
    parts.stages().abort(thread);
  }

  @Override
  public void run() {
    retry.run(this::read);
  }

  @Override
  public void close() {
    DeadLetterTopic deadLetters = parts.deadLetters();
    try (deadLetters) {
      parts.stages().close();
    }
  }

  private void read() {
    try (Brokers brokers = new Brokers(options.client());
        Reader reader = new Reader(options.client())) {
      survey(brokers, reader);
      cursors.requireInRange(brokers);
      try (LagWatch lag = new LagWatch(brokers, cursors.positions(), metrics.lag)) {
        follow(brokers, reader, lag);
      }
    }
  }

  private void follow(Brokers brokers, Reader reader, LagWatch lag) {
    Placement placement = new Placement(options, brokers, metrics);
    long surveyedAt = System.nanoTime();
    while (handover.isOpen()) {
      ConsumerRecords<byte[], byte[]> polled = reader.poll();
      // Before the batch, so that no outage can come between its results and its cursors.
      Map<TopicPartition, Long> positions = reader.positions();
      if (!polled.isEmpty()) {
        new Batch(parts, placement).run(polled, cursors);
        retry.succeeded();
      }
      positions.forEach((partition, next) -> cursors.of(partition).next = next);
      lag.reached(positions);
      beat();
      if (System.nanoTime() - surveyedAt > SURVEY_NANOS) {
        survey(brokers, reader);
        surveyedAt = System.nanoTime();
        retry.succeeded();
      }
    }
  }

  /** Takes on new partitions. It also shows that the brokers are there, as no poll does. */
  private void survey(Brokers brokers, Reader reader) {
    cursors.refresh(brokers);
    reader.include(cursors.positions());
  }

  /** Connect stores an offset only with a record. An empty one suits every converter. */
  private void beat() {
    if (options.heartbeatTopic().isEmpty()
        || System.nanoTime() - heartbeatAt < TimeUnit.MILLISECONDS.toNanos(options.heartbeatMs())) {
      return;
    }
    heartbeatAt = System.nanoTime();
    List<SourceRecord> beats = new ArrayList<>();
    for (Cursor cursor : cursors.all()) {
      if (cursor.next > cursor.handedOver) {
        beats.add(
            new SourceRecord(
                cursor.key, cursor.handOver(cursor.next), options.heartbeatTopic(), null, null));
      }
    }
    metrics.heartbeats.add(beats.size());
    handover.give(beats);
  }
}
