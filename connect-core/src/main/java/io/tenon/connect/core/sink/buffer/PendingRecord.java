package io.tenon.connect.core.sink.buffer;

import io.tenon.connect.core.record.RecordPosition;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;

/** A record that waits for the stages. */
public final class PendingRecord {
  public final SinkRecord record;

  /** The estimated heap that the record holds. */
  final long bytes;

  /** As {@link BufferedRecord#kafkaVersion}. */
  public final long kafkaVersion;

  /**
   * Whether the record's partition has gone to another task. The buffer's lock guards this field.
   */
  boolean revoked;

  public PendingRecord(SinkRecord record, long bytes, long kafkaVersion) {
    this.record = record;
    this.bytes = bytes;
    this.kafkaVersion = kafkaVersion;
  }

  TopicPartition partition() {
    return RecordPosition.partition(record);
  }

  UncommittedRecord asUncommitted() {
    return new UncommittedRecord(record.originalKafkaOffset(), kafkaVersion);
  }
}
