package io.tenon.connect.core.version;

import io.tenon.connect.core.cdc.Delivery;

/**
 * The offsets at which one Kafka partition has change events or tombstones that Debezium had sent
 * before.
 *
 * <p>The fields are stored by name through {@link StoredJson}.
 */
public final class RedeliveredOffsets {

  private String source = "";
  private DeliveryCursor cursor = new DeliveryCursor();

  public static RedeliveredOffsets parse(String text) {
    return StoredJson.read(text, RedeliveredOffsets.class);
  }

  public String text() {
    return StoredJson.write(this);
  }

  /** Rises with each event that is not read again. */
  public long revision() {
    return cursor.revision();
  }

  /**
   * Returns whether the partition's next event is a copy. The rows of snapshots are left out, since
   * a delete that precedes a snapshot is still needed after it. Positions in two sources' logs
   * cannot be compared, so the cursor starts over with each change of source.
   */
  public boolean next(Delivery delivery, long offset) {
    if (delivery.event().isSnapshotRow()) {
      return false;
    } else if (!source.equals(delivery.event().name())) {
      source = delivery.event().name();
      restart();
    }
    return cursor.next(delivery, offset) == DeliveryCursor.Verdict.REDELIVERED;
  }

  /** A tombstone has no position, and is a copy if the delete event just before it is. */
  public boolean coversTombstoneAt(long offset) {
    return cursor.wasRedelivered(offset - 1);
  }

  /** Takes the next event for a new one, whatever its position. */
  public void restart() {
    cursor = cursor.restarted();
  }
}
