package io.tenon.connect.clickhouse.types;

import io.tenon.connect.clickhouse.config.ClickHouseSinkOptions;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Temporals;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import org.jspecify.annotations.Nullable;

/**
 * How one column reads dates and times.
 *
 * @param usesColumnUnit whether a bare number is in the unit of the column
 * @param format the pattern of dates and times as text, or null if the column has none
 * @param truncates whether digits of a second that the column does not keep are dropped. Otherwise
 *     they make a bad record
 */
public record TimeRules(
    Temporals temporals,
    boolean usesColumnUnit,
    @Nullable DateTimeFormatter format,
    boolean truncates) {
  /** The coercions for a column that stores this many ticks a second. */
  Temporals temporalsFor(ZoneId zone, long perSecond) {
    return new Temporals(
        zone,
        usesColumnUnit ? temporals.epochUnit().unlessNamed(perSecond) : temporals.epochUnit());
  }

  /** Converts nanoseconds to ticks of {@code nanosEach}. */
  long ticks(long nanos, long nanosEach) {
    long ticks = nanos / nanosEach;
    if (ticks * nanosEach != nanos && !truncates) {
      throw new BadRecordException(
          "the time has more digits of a second than the column keeps; widen the column, or set "
              + ClickHouseSinkOptions.TIME_ROUNDING
              + "=down");
    }
    return ticks;
  }
}
