package io.tenon.connect.core.table;

import org.apache.kafka.common.TopicPartition;

/**
 * What a {@link PartitionStore} knows of a partition.
 *
 * @param next the first offset that has not been written, or -1 if the store does not keep that
 */
public record StoredPartition(TopicPartition partition, History history, long next) {
  /** What has been written from the partition. */
  public enum History {
    /** Nothing that would be repeated, or nothing since the offsets were reset. */
    NONE,
    /** Records of this topic, by tasks that had first committed to Kafka with their metadata. */
    CONFIRMED,
    /** Records in format 1, whose tasks left no metadata in Kafka, and no topic ID here. */
    UNCONFIRMED,
    /** Records of another topic of the same name. */
    OF_ANOTHER_TOPIC
  }
}
