package io.tenon.connect.transforms.lookup.table;

import io.tenon.connect.core.time.Clock;
import io.tenon.connect.transforms.lookup.store.KeyValueStore;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Orders the records of a key that has been in two partitions, as after a topic has grown.
 * Partitions are read in any order, so between them the later timestamp wins.
 *
 * <p>A tombstone must win too, so the store keeps its origin until every partition has been read
 * past the time at which it was written. That holds through a restart or an outage in between.
 */
public final class MovedKeys {
  private static final int ORIGIN_BYTES = Integer.BYTES + Long.BYTES;
  private static final byte[] START = {KeyValueStore.TOMBSTONE};
  private static final int MAX_TOMBSTONES_PER_SCAN = 20_000;

  /** RocksDB steps over its deleted entries in each scan, until it has compacted them away. */
  private static final long SCAN_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final KeyValueStore store;
  private final Clock clock;
  private boolean holdsTombstones;
  private boolean keptTombstone;
  private byte[] cursor = START;
  private int remaining;
  private long nextScan;

  MovedKeys(KeyValueStore store, Clock clock) {
    this.store = store;
    this.clock = clock;
    nextScan = clock.nanoTime();
    store.scan(
        START,
        (key, value) -> {
          holdsTombstones = key[0] == KeyValueStore.TOMBSTONE;
          return false;
        });
  }

  /** Where and when a record was written. */
  static byte[] origin(ConsumerRecord<?, ?> record) {
    return ByteBuffer.allocate(ORIGIN_BYTES)
        .putInt(record.partition())
        .putLong(record.timestamp())
        .array();
  }

  /**
   * Whether a record comes after the one of this origin. Of two in the same millisecond, that is
   * the one in the higher partition, since a topic grows at that end.
   */
  static boolean follows(ConsumerRecord<?, ?> record, byte[] origin) {
    int partition = ByteBuffer.wrap(origin).getInt();
    long time = ByteBuffer.wrap(origin).getLong(Integer.BYTES);
    return record.partition() == partition
        || record.timestamp() > time
        || (record.timestamp() == time && record.partition() > partition);
  }

  /** If not, the store need not be asked for one. */
  boolean holdsTombstones() {
    return holdsTombstones;
  }

  /** What the caller stores for a tombstone: its origin, and then its offset. */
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
   * @param readUpTo offsets before which no record is later than one that has yet to be read
   */
  public void removeTombstones(
      String topic, Map<TopicPartition, Long> readUpTo, Consumer<byte[]> remove) {
    if (!holdsTombstones || clock.nanoTime() - nextScan < 0) {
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
      nextScan = clock.nanoTime() + SCAN_INTERVAL_NANOS;
    }
  }
}
