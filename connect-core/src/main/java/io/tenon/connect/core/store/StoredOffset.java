package io.tenon.connect.core.store;

import io.tenon.connect.core.record.OffsetSet;
import org.apache.kafka.common.TopicPartition;

/**
 * How far a partition has been written, as the database holds it.
 *
 * @param generation rises each time that someone alters or resets the offset
 * @param next the offset after the last one that has been written, or -1 if Kafka's own offset
 *     decides
 * @param last the offset of the last record that the sink saw, or -1
 * @param timestamp that record's, or -1
 * @param waiting the offsets before {@code next} that have not been written, because their changes
 *     wait for a foreign key
 */
public record StoredOffset(
    TopicPartition partition,
    long generation,
    long next,
    long last,
    long timestamp,
    OffsetSet waiting) {
  /** A compare-and-set of a stored offset, which succeeds only if that is still {@code from}. */
  public record Move(StoredOffset from, StoredOffset to) {}

  /** Whether the record at this offset has been written. */
  public boolean covers(long offset) {
    return offset < next && !waiting.contains(offset);
  }
}
