package io.tenon.connect.core.offset;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.cdc.TruncatePoint;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A partition's part in its topic's latest truncate, which is committed with its offset.
 *
 * @param since a timestamp before which the topic has no change that follows the truncate
 * @param offset in the leading partition, the truncate's own offset. In any other, the first offset
 *     that had not been written when the partition was rewound
 */
record TruncateState(Phase phase, TruncatePoint point, long since, long offset) {
  /** See {@link TruncateCoordinator}. */
  enum Phase {
    /** The partition holds the truncate, which has been applied once the offset has passed it. */
    LEADING,
    /** The partition has been rewound, and nothing of it is written until the truncate is. */
    WAITING,
    RELEASED
  }

  static TruncateState parse(String text) {
    List<String> parts = List.of(text.split(",", -1));
    return new TruncateState(
        Phase.valueOf(parts.get(0).toUpperCase(Locale.ROOT)),
        new TruncatePoint(
            Integer.parseInt(parts.get(1)),
            Integer.parseInt(parts.get(2)),
            new BigInteger(parts.get(3)),
            Long.parseLong(parts.get(4)),
            Long.parseLong(parts.get(5))),
        Long.parseLong(parts.get(6)),
        Long.parseLong(parts.get(7)));
  }

  String text() {
    return Stream.of(
            phase.name().toLowerCase(Locale.ROOT),
            point.table(),
            point.server(),
            point.position(),
            point.time(),
            point.captured(),
            since,
            offset)
        .map(String::valueOf)
        .collect(joining(","));
  }

  TruncateState in(Phase next, long at) {
    return new TruncateState(next, point, since, at);
  }

  /**
   * Whether a record must be left out: the truncate has removed its change, or the record is read
   * for a second time and the truncate has left its change alone. A tombstone names no table, but
   * only repeats its delete event.
   *
   * @param appends as in {@link TruncateOrdering}, where the changes before the truncate must be
   *     written
   */
  boolean drops(long at, @Nullable Object value, boolean appends) {
    if (phase == Phase.LEADING) {
      return (appends ? at > offset : at != offset) && point.covers(value);
    }
    return point.covers(value)
        || (at < offset
            && (value == null || (Envelope.isChangeEvent(value) && !point.isOfTable(value))));
  }
}
