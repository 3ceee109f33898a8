package io.tenon.connect.core.source;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.RecordPosition;
import io.tenon.connect.core.stage.StageChain;
import io.tenon.connect.core.stage.StageOutput;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Runs a batch of a source's records through its stages, and hands the results over. All results of
 * one record go into the same handover, so that a transaction holds all of them or none.
 */
public final class StagedBatch implements StageOutput<SourceRecord> {
  private static final int MAX_RESULTS_OF_A_RECORD = 1_000_000;

  private final Source source;
  private final List<SourceRecord> currentResults = new ArrayList<>();
  private List<SourceRecord> ready = new ArrayList<>();
  private int current = -1;
  private int lastRejected = -1;
  private int recordsWithOutput;

  /**
   * The bad record that fails the task. The results of the records before it are still handed over.
   */
  private @Nullable BadRecordException fatal;

  /** The part that each source supplies. A record is identified by its index in the batch. */
  public interface Source {
    /**
     * Gives a result its source offset. Only a record's last result may carry the offset past that
     * record, so that a crash repeats results and never skips any.
     */
    SourceRecord finish(int index, SourceRecord result, boolean last);

    /**
     * Handles a bad record. Returns the task's failure, or null if the source may continue past the
     * record.
     */
    @Nullable BadRecordException reject(int index, BadRecordException cause);

    void handOver(List<SourceRecord> ready);
  }

  private StagedBatch(Source source) {
    this.source = source;
  }

  /** Returns how many records the stages have dropped. */
  public static int run(
      StageChain<SourceRecord> stages, List<SourceRecord> records, Source source) {
    StagedBatch batch = new StagedBatch(source);
    stages.applyAll(records, batch);
    batch.finishCurrent();
    batch.handOver();
    if (batch.fatal != null) {
      throw batch.fatal;
    }
    return records.size() - batch.recordsWithOutput;
  }

  /**
   * A copy of a result with the given source partition and offset, and the given topic and Kafka
   * partition.
   */
  public static SourceRecord withPosition(
      SourceRecord result,
      Map<String, ?> source,
      @Nullable Map<String, ?> offset,
      String topic,
      @Nullable Integer partition) {
    return new SourceRecord(
        source,
        offset,
        topic,
        partition,
        result.keySchema(),
        result.key(),
        result.valueSchema(),
        result.value(),
        result.timestamp(),
        result.headers());
  }

  @Override
  public void add(int index, SourceRecord result) {
    moveTo(index);
    if (fatal == null) {
      currentResults.add(result);
    }
    if (currentResults.size() > MAX_RESULTS_OF_A_RECORD) {
      currentResults.clear();
      fatal =
          new BadRecordException(
              RecordPosition.of(result)
                  + ": the stages make more than "
                  + MAX_RESULTS_OF_A_RECORD
                  + " records of it");
    }
  }

  @Override
  public void reject(int index, BadRecordException cause) {
    moveTo(index);
    if (fatal == null && index != lastRejected) {
      lastRejected = index;
      fatal = source.reject(index, cause);
    }
    if (fatal != null) {
      currentResults.clear();
    }
  }

  /**
   * Does nothing, since each handover may cost a transaction. Results wait until the batch ends or
   * a full batch of them is ready.
   */
  @Override
  public void flush() {}

  private void moveTo(int index) {
    if (index != current) {
      finishCurrent();
      current = index;
      recordsWithOutput++;
      if (ready.size() >= StageChain.BATCH) {
        handOver();
      }
    }
  }

  private void finishCurrent() {
    for (int i = 0; i < currentResults.size(); i++) {
      ready.add(source.finish(current, currentResults.get(i), i == currentResults.size() - 1));
    }
    currentResults.clear();
  }

  private void handOver() {
    source.handOver(ready);
    ready = new ArrayList<>();
  }
}
