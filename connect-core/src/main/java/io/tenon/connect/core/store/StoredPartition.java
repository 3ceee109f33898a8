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
    /**
     * Nothing has been written from this partition or any other, since the connector was created or
     * reset.
     */
    NONE,
    /**
     * The connector has written other partitions, but nothing from this one that a replay would
     * repeat.
     */
    UNREAD,
    /**
     * Records of this topic were written, by tasks that had first committed to Kafka with their
     * metadata.
     */
    CONFIRMED,
    /**
     * Records were written under format 1, which left no metadata in Kafka and no topic ID in the
     * database.
     */
    UNCONFIRMED,
    /** Records of another topic of the same name were written. */
    OF_ANOTHER_TOPIC
  }
}
