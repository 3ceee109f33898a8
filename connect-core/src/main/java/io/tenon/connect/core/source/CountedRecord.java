package io.tenon.connect.core.source;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * A record that decrements a counter when the worker is done with it. That is when the broker has
 * stored the record and any transaction around it has committed, or when a transform has dropped
 * it.
 */
public final class CountedRecord extends SourceRecord {
  private final AtomicInteger unacknowledged;

  private CountedRecord(SourceRecord record, AtomicInteger unacknowledged) {
    super(
        record.sourcePartition(),
        record.sourceOffset(),
        record.topic(),
        record.kafkaPartition(),
        record.keySchema(),
        record.key(),
        record.valueSchema(),
        record.value(),
        record.timestamp(),
        record.headers());
    this.unacknowledged = unacknowledged;
  }

  /** Wraps the records, and increments the counter by their number. */
  public static List<SourceRecord> of(List<SourceRecord> records, AtomicInteger unacknowledged) {
    unacknowledged.addAndGet(records.size());
    return records.stream()
        .<SourceRecord>map(record -> new CountedRecord(record, unacknowledged))
        .toList();
  }

  void acknowledge() {
    unacknowledged.decrementAndGet();
  }

  /**
   * Compares by identity, because an exactly-once worker acknowledges equal records of one
   * transaction only once.
   */
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return System.identityHashCode(this);
  }
}
