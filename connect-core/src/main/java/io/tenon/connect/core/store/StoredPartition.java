package io.tenon.connect.core.store;

import org.apache.kafka.common.TopicPartition;

/**
 * What a {@link PartitionStore} knows of a partition.
 *
 * @param next the first offset that has not been written, or -1 if the store does not keep that
 */
public record StoredPartition(TopicPartition partition, History history, long next) {
  /** What has been written from the partition. */
  public enum History {
    /** Nothing, and nothing from any other since the connector was created or reset. */
    NONE,
    /** Nothing that would be repeated, though the connector has been at work. */
    UNREAD,
    /** Records of this topic, by tasks that had first committed to Kafka with their metadata. */
    CONFIRMED,
    /** Records in format 1, whose tasks left no metadata in Kafka, and no topic ID here. */
    UNCONFIRMED,
    /** Records of another topic of the same name. */
    OF_ANOTHER_TOPIC
  }
}
