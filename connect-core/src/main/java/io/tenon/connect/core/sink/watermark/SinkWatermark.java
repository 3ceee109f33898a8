package io.tenon.connect.core.sink.watermark;

import io.tenon.connect.core.offset.PartitionProgress;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What the task's thread tells the writer about the whole connector.
 *
 * @param laggard the partition that has been read least far, if waiting records need it to be read
 *     further
 * @param others the partitions of other tasks. There are none if this task has all the connector's
 *     partitions
 * @param caughtUp the sink has read and tried all that Kafka had when the records up to this
 *     sequence arrived
 * @param expired the records up to this sequence have also waited for {@code foreign.key.wait.ms}
 *     since then
 * @param blocked whether waiting records fill the buffer, and keep a partition from being read to
 *     its end
 */
public record SinkWatermark(
    ReadTimes read,
    @Nullable TopicPartition laggard,
    List<PartitionProgress> others,
    long caughtUp,
    long expired,
    boolean blocked) {
  private static final long NEVER = Long.MIN_VALUE;

  /** Until the other tasks have been asked, any of them may have a change that must go first. */
  static final SinkWatermark UNKNOWN =
      new SinkWatermark(
          new ReadTimes(NEVER, NEVER, NEVER),
          null,
          List.of(
              new PartitionProgress(
                  PartitionProgress.State.UNKNOWN,
                  true,
                  false,
                  0,
                  NEVER,
                  NEVER,
                  NEVER,
                  NEVER,
                  NEVER,
                  NEVER)),
          0,
          0,
          false);

  /**
   * The times up to which some of the connector's partitions have been read.
   *
   * @param cascading those whose deletes may cascade, or {@link Long#MAX_VALUE} if there are none
   * @param notTruncating those that do not wait for a truncate
   */
  public record ReadTimes(long all, long cascading, long notTruncating) {}

  public boolean onlyTask() {
    return others.isEmpty();
  }
}
