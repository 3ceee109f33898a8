package io.tenon.connect.transforms.query;

import io.tenon.connect.transforms.kafka.LastReadRecord;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Where a task stands in one partition. */
final class PartitionCursor {
  final TopicPartition partition;
  final Map<String, Object> key;
  final SourceTopic topic;

  /** The next offset to read. */
  long next;

  /** The last record before that, if it is known. */
  @Nullable LastReadRecord lastRead;

  /** The offset that Connect will have once it has sent all that it was given. */
  long handedOver;

  PartitionCursor(
      TopicPartition partition, SourceTopic topic, long next, @Nullable LastReadRecord lastRead) {
    this.partition = partition;
    this.topic = topic;
    this.next = next;
    this.lastRead = lastRead;
    key = QueryOffsets.partition(partition);
    handedOver = next;
  }

  /** The offset for a record, after which reading goes on at {@code from}. */
  Map<String, Object> handOver(long from, @Nullable LastReadRecord last) {
    handedOver = from;
    return QueryOffsets.offset(topic, from, last);
  }
}
