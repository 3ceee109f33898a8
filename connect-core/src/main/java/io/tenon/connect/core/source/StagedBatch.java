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
 * Takes a source's records through its stages, and hands the results over. All that a record
 * becomes goes in one hand-over, so that a transaction holds all of it or none.
 */
public final class StagedBatch implements StageOutput<SourceRecord> {
  private static final int MAX_RESULTS_OF_A_RECORD = 1_000_000;

  private final Source source;
  private final List<SourceRecord> currentResults = new ArrayList<>();
  private List<SourceRecord> ready = new ArrayList<>();
  private int current = -1;
  private int lastRejected = -1;
  private int recordsWithOutput;

  /** A bad record with nowhere to go. What came before it is still handed over. */
  private @Nullable BadRecordException fatal;

  /** What differs between sources. A record is named by its index in the batch. */
  public interface Source {
    /**
     * Gives a result its offset. Only a record's last result may carry the offset past it, so that
     * a crash repeats and never skips.
     */
    SourceRecord finish(int index, SourceRecord result, boolean last);

    /** Returns the task's failure, unless the source may go on past the record. */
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

  /** A result with its place in the source, and in Kafka. */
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
   * Each hand-over may cost a transaction, so results wait for their batch's end, or until it is
   * full.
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
