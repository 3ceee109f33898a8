package io.tenon.connect.core.record;

import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** The topic, partition and offset that a record came from, for error messages. */
public final class RecordPosition {
  private RecordPosition() {}

  /**
   * Returns a position such as {@code orders-3@1042}. For a sink record, that is the position
   * before any transform changed the topic.
   */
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

  /** Returns the offset of a consumed record, or null if the record was not read from a topic. */
  public static @Nullable Long offset(ConnectRecord<?> record) {
    if (record instanceof ConsumedRecord consumed) {
      return consumed.originOffset();
    }
    return record instanceof SinkRecord sink ? sink.kafkaOffset() : null;
  }
}
