package io.tenon.connect.core.store;

import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * What a database keeps about consumed partitions under {@code exactly_once}, as the task's own
 * thread uses it. A task takes over partitions in this order: it loads them, reads Kafka's offsets,
 * restarts those whose history no longer counts, commits to Kafka, and confirms them. It may crash
 * or stall between any two of those steps.
 */
public interface PartitionStore {
  /**
   * A partition that is to start at Kafka's offset.
   *
   * @param topicPartitions how many partitions its topic has
   * @param offsetIsForeign whether Kafka has an offset that was committed without the sink's
   *     metadata
   */
  record Restart(TopicPartition partition, int topicPartitions, boolean offsetIsForeign) {}

  /**
   * The base of a partition's versions from Kafka.
   *
   * @param generation a version of a higher generation outranks every version of a lower one
   * @param plainUpTo if not 0, versions are plain offsets for as long as the topic has this many
   *     partitions
   */
  record VersionBase(long generation, int plainUpTo) {
    public static final VersionBase NONE = new VersionBase(0, 0);
  }

  /** Takes the ID of each partition's topic, which is empty if the brokers give none. */
  List<StoredPartition> load(Map<TopicPartition, String> topicIds);

  /**
   * Forgets what was written from these partitions, so that Kafka's offsets decide where they
   * start. It leaves alone what another task has stored since {@link #load}.
   */
  void restart(List<Restart> partitions);

  /**
   * Stores that Kafka has this task's commits for the loaded partitions. The result is empty if the
   * store takes no versions from Kafka.
   */
  Map<TopicPartition, VersionBase> confirm();
}
