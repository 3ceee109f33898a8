package io.tenon.connect.jdbc.source;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.source.CountedRecord;
import io.tenon.connect.core.source.Handover;
import io.tenon.connect.core.source.StagedBatch;
import io.tenon.connect.core.stage.StageChain;
import io.tenon.connect.jdbc.source.offset.SourceOffsets;
import io.tenon.connect.jdbc.source.table.TableId;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a task's records through its stages, and hands the results to the worker. */
final class RecordEmitter implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RecordEmitter.class);

  private final Handover handover;
  private final SourceMetrics metrics;
  private final StageChain<SourceRecord> stages;
  private final boolean staged;
  private final boolean tolerant;

  RecordEmitter(Map<String, String> config, Handover handover, SourceMetrics metrics) {
    this.handover = handover;
    this.metrics = metrics;
    stages = new StageChain<>(config, metrics.group);
    staged = !stages.isEmpty();
    tolerant = Handover.toleratesErrors(config);
  }

  boolean isOpen() {
    return handover.isOpen();
  }

  /**
   * Sends a batch of records from one table.
   *
   * @param before the table's offset before the first record of the batch
   * @param unacknowledged if not null, counts the results that the worker has not yet delivered
   */
  void send(
      TableId table,
      List<SourceRecord> records,
      @Nullable Map<String, ?> before,
      @Nullable AtomicInteger unacknowledged) {
    if (!staged) {
      give(records, unacknowledged);
      return;
    }
    metrics.filtered.add(
        StagedBatch.run(
            stages,
            records,
            new StagedBatch.Source() {
              @Override
              public SourceRecord finish(int index, SourceRecord result, boolean last) {
                Map<String, ?> earlier =
                    index == 0 ? before : records.get(index - 1).sourceOffset();
                SourceRecord row = records.get(index);
                return StagedBatch.withPosition(
                    result,
                    row.sourcePartition(),
                    last ? row.sourceOffset() : earlier,
                    result.topic(),
                    result.kafkaPartition());
              }

              @Override
              public @Nullable BadRecordException reject(int index, BadRecordException cause) {
                metrics.rejected.increment();
                BadRecordException located =
                    cause.at(
                        table + "@" + SourceOffsets.describe(records.get(index).sourceOffset()));
                if (!tolerant) {
                  return located;
                }
                LOG.warn(
                    "A row is skipped, since errors.tolerance is all: {}", located.getMessage());
                return null;
              }

              @Override
              public void handOver(List<SourceRecord> ready) {
                give(ready, unacknowledged);
              }
            }));
  }

  void abort(Thread thread) {
    stages.abort(thread);
  }

  @Override
  public void close() {
    stages.close();
  }

  private void give(List<SourceRecord> records, @Nullable AtomicInteger unacknowledged) {
    metrics.written.add(records.size());
    handover.give(unacknowledged == null ? records : CountedRecord.of(records, unacknowledged));
  }
}
