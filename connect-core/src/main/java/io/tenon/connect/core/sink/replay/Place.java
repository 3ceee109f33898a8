package io.tenon.connect.core.sink.replay;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * Where a record stands among the records of its topic.
 *
 * @param inLog a change event's position in its database's log, if it gives one
 */
record Place(int partition, long offset, long timestamp, @Nullable BigDecimal inLog) {
  /** How far timestamps may misorder the change events of different partitions. */
  static final long MAX_SKEW_MS = 60_000;

  /**
   * Kafka keeps no order between partitions. There the source's log decides between records of
   * about the same time, and otherwise the timestamps do, since a fail-over can lower the log's
   * positions. In a tie this record counts as the later one, and is not overwritten.
   */
  boolean isAfter(Place other) {
    if (partition == other.partition) {
      return offset > other.offset;
    }
    int byLog =
        inLog == null || other.inLog == null || Math.abs(timestamp - other.timestamp) > MAX_SKEW_MS
            ? 0
            : inLog.compareTo(other.inLog);
    return byLog == 0 ? timestamp >= other.timestamp : byLog > 0;
  }
}
