package io.tenon.connect.jdbc.source.cursor;

import io.tenon.connect.jdbc.dialect.OpenTransactions;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.source.config.CursorOptions;
import io.tenon.connect.jdbc.source.config.SourceOptions;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The value of the cursor at which a table's pages must end, computed from one or two watermarks.
 *
 * <p>A cursor of numbers ends at the watermark of the column's highest value. A cursor of times
 * ends before the watermark of the server's time. A cursor of times with no zone ends at the lower
 * of the two, so that a wrong {@code db.timezone} cannot lose a row.
 */
public final class CursorUpperBound {
  /** A writer may truncate its times to whole seconds, whatever the precision of the column. */
  private static final ChronoUnit RESOLUTION = ChronoUnit.SECONDS;

  private final CursorOptions options;
  private final ZoneId zone;
  private final SafeWatermark timeWatermark = new SafeWatermark();
  private final SafeWatermark valueWatermark = new SafeWatermark();

  public CursorUpperBound(SourceOptions options) {
    this.options = options.cursor();
    zone = options.connection().temporals().zone();
  }

  /** Whether a poll must query the highest value of the cursor's column. */
  public boolean needsHighest(Polling.Cursor cursor) {
    return cursor == Polling.Cursor.ID
        || (cursor == Polling.Cursor.LOCAL_TIME && options.waitsForTransactions());
  }

  /**
   * Proposes new watermarks at a poll. The highest value must have been read before the open
   * transactions were, so that every transaction that holds a lower value is either among them or
   * has ended.
   */
  public void propose(
      Polling.Cursor cursor, @Nullable Object highest, OpenTransactions transactions) {
    if (cursor != Polling.Cursor.ID) {
      timeWatermark.propose(
          transactions.completeBefore().minus(options.delay()), transactions.completeBefore());
    }
    if (highest != null) {
      valueWatermark.propose(
          highest,
          transactions
              .serverTime()
              .plus(cursor == Polling.Cursor.ID ? options.delay() : RESOLUTION.getDuration()));
    }
  }

  /** Returns whether either watermark has advanced; see {@link SafeWatermark#observe}. */
  public boolean observe(OpenTransactions transactions, Set<Long> relations) {
    boolean moved = timeWatermark.observe(transactions, relations);
    return valueWatermark.observe(transactions, relations) || moved;
  }

  /**
   * The highest number that may be read, or the first time that may not be read. Null while no row
   * is safe to read.
   */
  public @Nullable Object limit(Polling.Cursor cursor) {
    if (cursor == Polling.Cursor.ID) {
      return valueWatermark.safe();
    }
    if (!(timeWatermark.safe() instanceof Instant safe)) {
      return null;
    } else if (cursor == Polling.Cursor.TIME) {
      return safe.truncatedTo(RESOLUTION);
    }
    LocalDateTime local = firstLocalTimeFrom(safe.truncatedTo(RESOLUTION));
    if (valueWatermark.safe() instanceof LocalDateTime highest) {
      return highest.isBefore(local) ? highest.plus(1, ChronoUnit.MILLIS) : local;
    }
    return options.waitsForTransactions() ? null : local;
  }

  boolean isWaiting() {
    return timeWatermark.isWaiting() || valueWatermark.isWaiting();
  }

  Stream<SafeWatermark.Hold> holds() {
    return Stream.of(timeWatermark, valueWatermark)
        .flatMap(watermark -> Stream.ofNullable(watermark.hold()));
  }

  /**
   * The earliest local time that a row written at or after the instant can have. When daylight
   * saving time ends, an hour occurs twice, so during its first occurrence the answer is the start
   * of that hour.
   */
  private LocalDateTime firstLocalTimeFrom(Instant time) {
    LocalDateTime local = LocalDateTime.ofInstant(time, zone);
    ZoneOffsetTransition back = zone.getRules().getTransition(local);
    return back != null && time.isBefore(back.getInstant()) ? back.getDateTimeAfter() : local;
  }
}
