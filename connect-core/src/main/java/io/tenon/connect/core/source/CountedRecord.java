package io.tenon.connect.core.source;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * A record that lowers a counter when the worker is done with it: the broker has stored it and any
 * transaction around it has committed, or a transform has dropped it.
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

  /** Raises the counter by the number of records. */
  public static List<SourceRecord> of(List<SourceRecord> records, AtomicInteger unacknowledged) {
    unacknowledged.addAndGet(records.size());
    return records.stream()
        .<SourceRecord>map(record -> new CountedRecord(record, unacknowledged))
        .toList();
  }

  void acknowledge() {
    unacknowledged.decrementAndGet();
  }

  /** An exactly-once worker acknowledges the equal records of a transaction only once. */
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return System.identityHashCode(this);
  }
}
