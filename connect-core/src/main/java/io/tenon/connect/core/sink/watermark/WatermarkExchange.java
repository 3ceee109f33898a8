package io.tenon.connect.core.sink.watermark;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.TopicPartition;

/**
 * What the writer thread and the task's thread know of each other's work. Any thread may use it.
 */
public final class WatermarkExchange {
  public static final long IDLE = Long.MIN_VALUE;

  /** Set by the writer, before the records that it describes leave the buffer's queue. */
  public volatile Backlog backlog = Backlog.EMPTY;

  /** The partitions to pause, because their waiting records fill the buffer. Set by the writer. */
  public volatile Set<TopicPartition> crowded = Set.of();

  /** When the writer began its current batch or round, or {@link #IDLE}. */
  public volatile long writingSince = IDLE;

  /** Set by the task's thread. */
  public volatile SinkWatermark watermark = SinkWatermark.UNKNOWN;

  private final Set<TopicPartition> untied = ConcurrentHashMap.newKeySet();

  /** Whether the writer keeps anything about the task's partitions. */
  public boolean isInUse() {
    return !backlog.partitions().isEmpty();
  }

  public void noteUntied(TopicPartition partition) {
    untied.add(partition);
  }

  /** Returns false once a record of the partition has gone to a table with no foreign key. */
  public boolean mayBeTied(TopicPartition partition) {
    return !untied.contains(partition);
  }
}
