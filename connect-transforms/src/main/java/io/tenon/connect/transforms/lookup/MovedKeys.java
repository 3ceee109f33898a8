package io.tenon.connect.transforms.lookup;

import java.nio.ByteBuffer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Orders the records of a key that has been in two partitions, as after a topic has grown. A load
 * reads partitions in any order, so between them the later timestamp wins.
 */
final class MovedKeys {
  private static final long MAX_TOMBSTONE_BYTES = 16L << 20;

  /** The origins of the tombstones that the load has met, or null once it is over. */
  private @Nullable EntryTable tombstones = new EntryTable();

  /** Where and when a record was written. */
  static byte[] origin(ConsumerRecord<?, ?> record) {
    return ByteBuffer.allocate(Integer.BYTES + Long.BYTES)
        .putInt(record.partition())
        .putLong(record.timestamp())
        .array();
  }

  /** Whether a record counts, given what is stored under its key. If it does, it is noted. */
  boolean admit(byte[] key, byte[] origin, boolean deletes, byte @Nullable [] stored) {
    byte[] former =
        stored != null
            ? StoredRow.read(stored).origin()
            : tombstones == null ? null : tombstones.get(key);
    if (former != null && partition(former) != partition(origin) && time(former) > time(origin)) {
      return false;
    } else if (deletes && tombstones != null && tombstones.bytes() < MAX_TOMBSTONE_BYTES) {
      tombstones.put(key, origin);
    }
    return true;
  }

  /** From now on, records come in the order in which they are written. */
  void loaded() {
    tombstones = null;
  }

  private static int partition(byte[] origin) {
    return ByteBuffer.wrap(origin).getInt();
  }

  private static long time(byte[] origin) {
    return ByteBuffer.wrap(origin).getLong(Integer.BYTES);
  }
}
