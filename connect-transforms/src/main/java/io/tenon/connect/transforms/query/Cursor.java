package io.tenon.connect.transforms.query;

import io.tenon.connect.transforms.kafka.LastRead;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Where a task stands in one partition. */
final class Cursor {
  final TopicPartition partition;
  final Map<String, Object> key;
  final SourceTopic topic;

  /** The next offset to read. */
  long next;

  /** The last record before that, if it is known. */
  @Nullable LastRead lastRead;

  /** The offset that Connect will have once it has sent all that it was given. */
  long handedOver;

  Cursor(TopicPartition partition, SourceTopic topic, long next, @Nullable LastRead lastRead) {
    this.partition = partition;
    this.topic = topic;
    this.next = next;
    this.lastRead = lastRead;
    key = StoredOffsets.partition(partition);
    handedOver = next;
  }

  /** The offset for a record, after which reading goes on at {@code from}. */
  Map<String, Object> handOver(long from, @Nullable LastRead last) {
    handedOver = from;
    return StoredOffsets.offset(topic, from, last);
  }
}
