package io.tenon.connect.transforms.kafka;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * The last record that was read from a partition, with the epoch of the leader that wrote it. From
 * the offset and the epoch, a broker can tell whether its log still holds that record or another in
 * its place.
 */
public record LastReadRecord(long offset, int leaderEpoch) {
  /** Null if the broker reports no leader epoch. */
  public static @Nullable LastReadRecord of(ConsumerRecord<?, ?> record) {
    return record
        .leaderEpoch()
        .map(epoch -> new LastReadRecord(record.offset(), epoch))
        .orElse(null);
  }
}
