package io.tenon.connect.core.record;

import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Where a record came from, as messages show it. */
public final class RecordPosition {
  private RecordPosition() {}

  /** {@code orders-3@1042} for a sink record, whatever transforms have made of its topic. */
  public static String of(ConnectRecord<?> record) {
    if (record instanceof SinkRecord sink) {
      return of(partition(sink), sink.originalKafkaOffset());
    }
    if (record instanceof ConsumedRecord consumed) {
      return of(consumed.origin(), consumed.originOffset());
    }
    return "record for " + record.topic();
  }

  public static String of(TopicPartition partition, long offset) {
    return partition + "@" + offset;
  }

  public static TopicPartition partition(SinkRecord record) {
    return new TopicPartition(record.originalTopic(), record.originalKafkaPartition());
  }

  /** The offset of a record that was consumed, or else null. */
  public static @Nullable Long offset(ConnectRecord<?> record) {
    if (record instanceof ConsumedRecord consumed) {
      return consumed.originOffset();
    }
    return record instanceof SinkRecord sink ? sink.kafkaOffset() : null;
  }
}
