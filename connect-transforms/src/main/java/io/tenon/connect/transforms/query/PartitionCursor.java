package io.tenon.connect.transforms.query;

import io.tenon.connect.transforms.kafka.LastReadRecord;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A task's position in one partition. */
final class PartitionCursor {
  final TopicPartition partition;
  final Map<String, Object> key;
  final SourceTopic topic;

  /** The next offset to read. */
  long next;

  /** The last record that was read, if it is known. */
  @Nullable LastReadRecord lastRead;

  /**
   * The offset that Connect will have stored once it has sent every record that was handed over.
   */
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

  /**
   * Returns the source offset for a record that is being handed over. A task that resumes from that
   * offset reads from {@code from}.
   */
  Map<String, Object> handOver(long from, @Nullable LastReadRecord last) {
    handedOver = from;
    return QueryOffsets.offset(topic, from, last);
  }
}
