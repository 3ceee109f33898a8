package io.tenon.connect.core.sink.foreignkey;

import io.tenon.connect.core.sink.buffer.BufferedRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.TopicPartition;

/**
 * Gives each held record the time, in nanoseconds, by which it is ordered against the records of
 * other partitions. That is the time at which a change event was captured, or else the record's
 * timestamp.
 */
final class CaptureTimes {
  private final Map<TopicPartition, Latest> latest = new HashMap<>();
  private final Map<TopicPartition, Reached> reached = new HashMap<>();

  /**
   * The offset after a partition's last held record, that record's time, whether any of its tables
   * may cascade, and whether that record is not a row of a snapshot.
   */
  record Reached(long position, long time, boolean cascades, boolean streams) {}

  private static final class Latest {
    long stated = Long.MIN_VALUE;
    long time;
    boolean wasEvent;
  }

  /**
   * Records that state the same time get rising times, which keeps the order of their partition.
   */
  long next(BufferedRecord record) {
    Latest last = latest.computeIfAbsent(record.route.source(), first -> new Latest());
    boolean isEvent = record.captureTime() >= 0;
    long stated = isEvent ? record.captureTime() : TimeUnit.MILLISECONDS.toNanos(record.timestamp);
    if (!isEvent && record.deletes && last.wasEvent) {
      // The timestamp of Debezium's tombstone is when it was sent, which may be much later.
      stated = last.stated;
    }
    last.time = stated == last.stated && last.time < Long.MAX_VALUE ? last.time + 1 : stated;
    last.stated = stated;
    last.wasEvent = isEvent;
    return last.time;
  }

  /** These records, which have their times, are now held. */
  void held(List<WaitingRecord> records) {
    for (WaitingRecord record : records) {
      Reached before = reached.get(record.partition());
      // A transform may send the partition's next record to any table.
      boolean cascades =
          record.home.cascadesToChildren
              || record.first().route.isRenamed()
              || (before != null && before.cascades);
      reached.put(
          record.partition(),
          new Reached(
              record.first().offset + 1, record.time, cascades, !record.first().isSnapshotRow()));
    }
  }

  /** Has an entry for each partition that has had a held record. */
  Map<TopicPartition, Reached> reached() {
    return reached;
  }

  void forget(Set<TopicPartition> partitions) {
    partitions.forEach(latest::remove);
    partitions.forEach(reached::remove);
  }
}
