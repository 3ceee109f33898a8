package io.tenon.connect.core.sink.replay;

import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * How far the original topics are known to have been written. A partition of which nothing is known
 * counts as written to its end, so that none of its changes can be overwritten.
 *
 * @param next the first offset of each partition that may not have been written
 * @param isExact false if records from there on may have been written too
 */
record WrittenOffsets(Map<TopicPartition, Long> next, boolean isExact) {
  boolean covers(TopicPartition partition, long offset) {
    return offset < next.getOrDefault(partition, Long.MAX_VALUE);
  }

  /** No record of the partition from this offset on has been written. */
  long limit(TopicPartition partition) {
    return isExact ? next.getOrDefault(partition, Long.MAX_VALUE) : Long.MAX_VALUE;
  }
}
