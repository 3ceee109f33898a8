package io.tenon.connect.core.sink.writer;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.progress.Activity;
import io.tenon.connect.core.progress.WaitReason;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.DeadLetterHandshake;
import io.tenon.connect.core.sink.buffer.RecordBuffer;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.time.Clock;
import java.time.Duration;
import java.util.List;

/** What a pipeline gives its writer, whatever the kind of store. */
public record WriterContext(
    SinkOptions options,
    RecordBuffer buffer,
    DeadLetterHandshake deadLetters,
    SinkMetrics metrics,
    StoppedPartitions stopped,
    Activity activity,
    Clock clock) {
  private static final int MAX_NAMED_TABLES = 5;

  /**
   * Waits for the next batch, which may be empty. The writer counts as idle meanwhile, and as
   * working afterwards.
   */
  public List<BufferedRecord> nextBatch(Duration linger) throws InterruptedException {
    activity.finish();
    List<BufferedRecord> batch = buffer.nextBatch(linger);
    if (stopped.dropFrom(batch)) {
      return List.of();
    }
    activity.begin(() -> tablesOf(batch));
    return batch;
  }

  /** As {@link DeadLetterHandshake#awaitReports}. */
  public boolean awaitReports() throws InterruptedException {
    activity.waitsBecause(WaitReason.deadLetters());
    boolean errorsTolerated = deadLetters.awaitReports();
    activity.waitsBecause(null);
    return errorsTolerated;
  }

  /** Each batch has its own timeout for an outage. */
  public Retrier newRetrier() {
    return new Retrier(options.retry(), clock, metrics.retries::increment);
  }

  /** Passes bad records to the task's thread, which reports them. */
  public void deadLetter(List<BufferedRecord> bad) {
    metrics.rejected.add(bad.size());
    buffer.deadLetter(bad);
    if (!bad.isEmpty()) {
      activity.progressed();
    }
  }

  private String tablesOf(List<BufferedRecord> batch) {
    List<String> tables =
        batch.stream()
            .map(record -> record.route.topic())
            .distinct()
            .map(
                topic -> requireNonNullElse(metrics.tables.tableOf(topic), "the table of " + topic))
            .distinct()
            .toList();
    return tables.stream().limit(MAX_NAMED_TABLES).collect(joining(", "))
        + (tables.size() > MAX_NAMED_TABLES ? " and other tables" : "");
  }
}
