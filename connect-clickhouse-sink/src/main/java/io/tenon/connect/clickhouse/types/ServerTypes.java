package io.tenon.connect.clickhouse.types;

import io.tenon.connect.clickhouse.connection.ClickHouseSession;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * What differs between the types of servers.
 *
 * @param date32 the days that a Date32 holds
 * @param dateTime64 the days that a DateTime64 holds, if its ticks fit in 64 bits
 * @param hasTime64 whether the server allows the type Time64
 */
public record ServerTypes(Days date32, Days dateTime64, boolean hasTime64) {
  private static final Days NARROW = new Days(LocalDate.of(1900, 1, 1), LocalDate.of(2299, 12, 31));
  private static final Days WIDE = new Days(LocalDate.of(0, 1, 1), LocalDate.of(9999, 12, 31));

  /** A range of days, including both ends. */
  public record Days(LocalDate first, LocalDate last) {}

  /**
   * Asks the server. It stores any number that it is sent, but shows one outside its range as the
   * end of that range. The date is sent as a number too, because the server parses text in a
   * narrower range.
   */
  public static ServerTypes read(ClickHouseSession session) {
    return of(
        session
            .execute(
                "WITH fromUnixTimestamp64Milli(toInt64(%s), 'UTC') AS last"
                        .formatted(TimeUnit.DAYS.toMillis(WIDE.last.toEpochDay()))
                    + " SELECT toString(toDate32(last)), toString(last),"
                    + " toString((SELECT count() FROM system.settings WHERE name ="
                    + " 'enable_time_time64_type' AND value = '1'))")
            .get(0));
  }

  static ServerTypes of(List<String> shown) {
    return new ServerTypes(rangeOf(shown.get(0)), rangeOf(shown.get(1)), shown.get(2).equals("1"));
  }

  private static Days rangeOf(String lastDay) {
    return lastDay.startsWith(WIDE.last.toString()) ? WIDE : NARROW;
  }
}
