package io.tenon.connect.transforms.lookup.table;

import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.time.Timer;
import io.tenon.connect.transforms.lookup.store.KeyValueStore;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Orders the records of a key that has been in two partitions, as happens when a topic gains
 * partitions. Partitions are read in any order, so between two partitions the later timestamp wins.
 *
 * <p>A tombstone must also win over an older row that is read after it. So the store keeps the
 * tombstone's origin until every partition has been read past the time at which the tombstone was
 * written, even across a restart or an outage.
 */
public final class MovedKeys {
  private static final int ORIGIN_BYTES = Integer.BYTES + Long.BYTES;
  private static final byte[] START = {KeyValueStore.TOMBSTONE};
  private static final int MAX_TOMBSTONES_PER_SCAN = 20_000;

  /**
   * Scans are spaced out, because each has to skip RocksDB's deleted entries until they are
   * compacted away.
   */
  private static final Duration SCAN_INTERVAL = Duration.ofSeconds(10);

  private final KeyValueStore store;
  private final Timer scanTimer;
  private boolean holdsTombstones;
  private boolean keptTombstone;
  private byte[] cursor = START;
  private int remaining;

  MovedKeys(KeyValueStore store, Clock clock) {
    this.store = store;
    scanTimer = new Timer(clock);
    store.scan(
        START,
        (key, value) -> {
          holdsTombstones = key[0] == KeyValueStore.TOMBSTONE;
          return false;
        });
  }

  /** Encodes a record's origin: its partition and its timestamp. */
  static byte[] origin(ConsumerRecord<?, ?> record) {
    return ByteBuffer.allocate(ORIGIN_BYTES)
        .putInt(record.partition())
        .putLong(record.timestamp())
        .array();
  }

  /**
   * Whether a record is later than the stored record that has this origin. If their timestamps are
   * equal, the record in the higher partition is later, since new partitions get the higher
   * numbers.
   */
  static boolean follows(ConsumerRecord<?, ?> record, byte[] origin) {
    int partition = ByteBuffer.wrap(origin).getInt();
    long time = ByteBuffer.wrap(origin).getLong(Integer.BYTES);
    return record.partition() == partition
        || record.timestamp() > time
        || (record.timestamp() == time && record.partition() > partition);
  }

  /** False if the store has no tombstone, so that the caller need not look for any. */
  boolean holdsTombstones() {
    return holdsTombstones;
  }

  /**
   * Returns the value that the caller must store for a tombstone: its origin, and then its offset.
   */
  byte[] addTombstone(ConsumerRecord<?, ?> tombstone) {
    holdsTombstones = true;
    keptTombstone = true;
    return ByteBuffer.allocate(ORIGIN_BYTES + Long.BYTES)
        .put(origin(tombstone))
        .putLong(tombstone.offset())
        .array();
  }

  /**
   * Removes some of the tombstones that are no longer needed.
   *
   * @param readUpTo for each partition, an offset before which no record is later than any unread
   *     record of the topic
   */
  public void removeTombstones(
      String topic, Map<TopicPartition, Long> readUpTo, Consumer<byte[]> remove) {
    if (!holdsTombstones || !scanTimer.isDue()) {
      return;
    }
    keptTombstone &= !Arrays.equals(cursor, START);
    remaining = MAX_TOMBSTONES_PER_SCAN;
    store.scan(
        cursor,
        (key, value) -> {
          if (key[0] != KeyValueStore.TOMBSTONE) {
            return false;
          }
          ByteBuffer place = ByteBuffer.wrap(value);
          TopicPartition partition = new TopicPartition(topic, place.getInt());
          if (place.getLong(ORIGIN_BYTES) < readUpTo.getOrDefault(partition, 0L)) {
            remove.accept(key);
          } else {
            keptTombstone = true;
          }
          cursor = Arrays.copyOf(key, key.length + 1);
          return --remaining > 0;
        });
    if (remaining > 0) {
      cursor = START;
      holdsTombstones = keptTombstone;
      scanTimer.dueIn(SCAN_INTERVAL);
    }
  }
}
