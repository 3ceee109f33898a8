package io.tenon.connect.core.version;

import io.tenon.connect.core.cdc.SourceEvent;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * When a change was made, regardless of its version. For a change event this is the time and the
 * position in the source database. For any other record it is the Kafka timestamp and offset. An
 * unknown number is -1.
 *
 * @param partition the Kafka partition, or empty for a change event
 */
public record ChangeOrder(String partition, long time, BigInteger position) {
  public static ChangeOrder of(
      @Nullable SourceEvent source, String partition, long timestamp, long offset) {
    return source == null || (source.time() < 0 && source.furthestPosition().signum() < 0)
        ? new ChangeOrder(partition, timestamp, BigInteger.valueOf(offset))
        : new ChangeOrder("", source.time(), source.furthestPosition());
  }

  boolean isInSource() {
    return partition.isEmpty();
  }

  /**
   * Whether this is the other record itself or an earlier record. The times must agree with the
   * positions, because positions start again after a fail-over, and offsets start again in a
   * re-created topic.
   */
  boolean isReplayOf(ChangeOrder other) {
    int order = position.compareTo(other.position);
    if (!partition.equals(other.partition) || time > other.time || order > 0) {
      return false;
    }
    // Several change events can share both time and position, so a tie between them proves no
    // replay.
    return isInSource() ? order < 0 || time < other.time : time >= 0;
  }

  /** Whether the source made this change after the other. */
  boolean follows(ChangeOrder other) {
    return isInSource()
        && other.isInSource()
        && (time > other.time || (time == other.time && position.compareTo(other.position) > 0));
  }
}
