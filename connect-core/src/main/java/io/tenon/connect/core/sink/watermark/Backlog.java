package io.tenon.connect.core.sink.watermark;

import io.tenon.connect.core.offset.PartitionProgress;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * What the writer tells the task's thread about its waiting records.
 *
 * @param partitions those that have had a held record. Each position is the one after the last such
 *     record
 * @param oldest the lowest sequence of a waiting record, or {@link Long#MAX_VALUE}
 * @param newest the highest, or 0
 * @param needsRead the time up to which waiting records need all partitions to be read
 */
public record Backlog(
    Map<TopicPartition, PartitionProgress> partitions, long oldest, long newest, long needsRead) {
  static final Backlog EMPTY = new Backlog(Map.of(), Long.MAX_VALUE, 0, Long.MIN_VALUE);

  boolean isEmpty() {
    return newest == 0;
  }
}
