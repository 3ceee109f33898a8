package io.tenon.connect.core.sink.watermark;

import io.tenon.connect.core.offset.PartitionProgress;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What the task's thread tells the writer about the whole connector.
 *
 * @param read the time up to which all partitions have been read
 * @param laggard the partition that has been read least far, if waiting records need it to be read
 *     further
 * @param others the partitions of other tasks. There are none if this task has all the connector's
 *     partitions
 * @param caughtUp the sink has read and tried all that Kafka had when the records up to this
 *     sequence arrived
 * @param expired the records up to this sequence have also waited for {@code foreign.key.wait.ms}
 *     since then
 */
public record SinkWatermark(
    long read,
    @Nullable TopicPartition laggard,
    List<PartitionProgress> others,
    long caughtUp,
    long expired) {
  static final SinkWatermark NONE = new SinkWatermark(Long.MIN_VALUE, null, List.of(), 0, 0);

  public boolean onlyTask() {
    return others.isEmpty();
  }
}
