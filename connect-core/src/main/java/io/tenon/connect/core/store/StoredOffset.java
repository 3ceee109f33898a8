package io.tenon.connect.core.store;

import org.apache.kafka.common.TopicPartition;

/**
 * How far a partition has been written, as the database holds it.
 *
 * @param generation rises each time that someone alters or resets the offset
 * @param next the first offset that has not been written, or -1 if Kafka's own offset decides
 * @param last the offset of the last record that the sink saw, or -1
 * @param timestamp that record's, or -1
 */
public record StoredOffset(
    TopicPartition partition, long generation, long next, long last, long timestamp) {
  /** A compare-and-set of a stored offset, which succeeds only if that is still {@code from}. */
  public record Move(StoredOffset from, StoredOffset to) {}
}
