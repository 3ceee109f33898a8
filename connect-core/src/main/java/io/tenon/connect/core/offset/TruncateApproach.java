package io.tenon.connect.core.offset;

import io.tenon.connect.core.cdc.TruncatePoint;
import org.jspecify.annotations.Nullable;

/** A partition's reading of the last changes that precede another partition's truncate. */
final class TruncateApproach {
  private final TruncatePoint point;
  private final long end;
  private boolean arrived;

  /** The end is the partition's end offset after the truncate was announced. */
  TruncateApproach(TruncatePoint point, long end) {
    this.point = point;
    this.end = end;
  }

  boolean isTo(TruncatePoint other) {
    return point.isSame(other);
  }

  boolean hasArrived() {
    return arrived;
  }

  /** Stops before the first later change, or before any truncate, which would have to lead. */
  boolean stopsBefore(@Nullable Object value) {
    arrived |= TruncatePoint.isTruncate(value) || (point.isOfTable(value) && !point.covers(value));
    return arrived;
  }

  boolean stopsAt(long position, boolean atTruncate) {
    arrived |= position >= end || atTruncate;
    return arrived;
  }
}
