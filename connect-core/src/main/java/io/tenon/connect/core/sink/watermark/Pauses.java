package io.tenon.connect.core.sink.watermark;

import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * The partitions that a task has paused for something other than a full buffer.
 *
 * @param blocked those that wait until records in the buffer have been written
 * @param truncating those that wait for a truncate in another partition of their topic
 * @param atTruncates those that are paused at a truncate of their own, with its capture time
 * @param atNewKeys those that are paused at the first key of a new format, with its capture time
 */
public record Pauses(
    Set<TopicPartition> blocked,
    Set<TopicPartition> truncating,
    Map<TopicPartition, Long> atTruncates,
    Map<TopicPartition, Long> atNewKeys) {
  /** The capture time of the record at which the partition is paused, or {@link Long#MIN_VALUE}. */
  long readUpTo(TopicPartition partition) {
    return atTruncates.getOrDefault(partition, atNewKeys.getOrDefault(partition, Long.MIN_VALUE));
  }
}
