package io.tenon.connect.transforms.query;

import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** Where a task stands in one partition. */
final class Cursor {
  final TopicPartition partition;
  final Map<String, Object> key;
  final String topicId;

  /** The next offset to read. */
  long next;

  /** The offset that Connect will have once it has sent all that it was given. */
  long handedOver;

  /** How many partitions the topic has. */
  int siblings;

  Cursor(TopicPartition partition, String topicId, long next) {
    this.partition = partition;
    this.topicId = topicId;
    this.next = next;
    key = StoredOffsets.partition(partition);
    handedOver = next;
  }

  /** The offset for a record, after which reading goes on at {@code from}. */
  Map<String, Object> handOver(long from) {
    handedOver = from;
    return StoredOffsets.offset(topicId, from);
  }
}
