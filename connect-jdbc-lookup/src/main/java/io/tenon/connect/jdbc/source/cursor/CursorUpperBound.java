package io.tenon.connect.jdbc.source.cursor;

import io.tenon.connect.jdbc.dialect.OpenTransactions;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.source.config.CursorOptions;
import io.tenon.connect.jdbc.source.config.SourceOptions;
import io.tenon.connect.jdbc.source.read.PageReader;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a table's pages must end. A number ends at the highest that is safe, and a time before the
 * clock's. A time with no zone does both, so that a wrong {@code db.timezone} cannot lose a row.
 */
public final class CursorUpperBound {
  /** A writer may cut its times to whole seconds, whatever its column holds. */
  private static final ChronoUnit RESOLUTION = ChronoUnit.SECONDS;

  private final CursorOptions options;
  private final ZoneId zone;
  private final SafeWatermark timeWatermark = new SafeWatermark();
  private final SafeWatermark valueWatermark = new SafeWatermark();

  public CursorUpperBound(SourceOptions options) {
    this.options = options.cursor();
    zone = options.connection().temporals().zone();
  }

  /** Whether a poll must find the cursor's highest value. */
  public boolean needsHighest(Polling.Cursor cursor) {
    return cursor == Polling.Cursor.ID
        || (cursor == Polling.Cursor.LOCAL_TIME && options.waitsForTransactions());
  }

  /** For a poll. The highest value was read before the activity was. */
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

  /** As {@link SafeWatermark#observe}. */
  public boolean observe(OpenTransactions transactions, Set<Long> relations) {
    boolean moved = timeWatermark.observe(transactions, relations);
    return valueWatermark.observe(transactions, relations) || moved;
  }

  /** As {@link PageReader#start} takes it, or null while no row is safe. */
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

  public boolean isWaiting() {
    return timeWatermark.isWaiting() || valueWatermark.isWaiting();
  }

  public Stream<SafeWatermark.Hold> holds() {
    return Stream.of(timeWatermark, valueWatermark)
        .flatMap(watermark -> Stream.ofNullable(watermark.hold()));
  }

  /** An hour comes twice when the clocks go back. */
  private LocalDateTime firstLocalTimeFrom(Instant time) {
    LocalDateTime local = LocalDateTime.ofInstant(time, zone);
    ZoneOffsetTransition back = zone.getRules().getTransition(local);
    return back != null && time.isBefore(back.getInstant()) ? back.getDateTimeAfter() : local;
  }
}
