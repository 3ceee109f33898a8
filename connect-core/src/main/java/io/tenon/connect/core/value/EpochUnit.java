package io.tenon.connect.core.value;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.text.Names;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The unit of a bare number in one time column, according to the option {@code epoch.unit}.
 *
 * <p>A unit that is stated for the column is always used. Otherwise a number is refused if it gives
 * an unlikely time in the assumed unit and an ordinary time in another unit. The other unit is
 * never chosen automatically: the column's values near 1970 would still be misread, and nothing
 * would tell the user to state the unit.
 */
public final class EpochUnit {
  public static final String OPTION = "epoch.unit";

  private static final String ALL_COLUMNS = "*";
  private static final long MILLIS = 1_000;
  private static final long MICROS = 1_000_000;
  private static final long NANOS = 1_000_000_000;
  private static final long SECONDS_A_DAY = 86_400;

  /** How many of each unit make a second. */
  private static final Map<String, Long> UNITS =
      Map.of("seconds", 1L, "milliseconds", MILLIS, "microseconds", MICROS, "nanoseconds", NANOS);

  // Times from 1900 to 2105 fall in this range if they are read in a unit that is 1,000 times too
  // small, such as seconds read as milliseconds.
  private static final long NEAR_1970_FROM = secondsAt("1900-01-01") / 1000;
  private static final long NEAR_1970_TO = secondsAt("2106-01-01") / 1000;

  // Outside this range, a count of milliseconds is more likely to be a count of microseconds from
  // the years around 1970.
  private static final long LIKELY_FROM = secondsAt("1700-01-01");
  private static final long LIKELY_TO = secondsAt("2300-01-01");

  // Databases and languages use the first and last days of the calendar for "never" and "forever".
  private static final long FIRST_DAY = secondsAt("0001-01-01");
  private static final long LAST_DAY = secondsAt("9999-12-31");

  // Numbers in this range are ordinary dates if they are read as days since 1970.
  private static final long DAYS_FROM = secondsAt("1990-01-01") / SECONDS_A_DAY;
  private static final long DAYS_TO = secondsAt("2100-01-01") / SECONDS_A_DAY;

  private final Setting setting;
  private final String column;
  private final long perSecond;
  private final boolean statedForColumn;

  /**
   * The parsed option. Each unit is given by how many of it make a second.
   *
   * @param general the unit that is stated with no column, or null
   */
  private record Setting(@Nullable Long general, Map<String, Long> byColumn) {}

  private EpochUnit(Setting setting, String column, @Nullable Long ofColumn) {
    this.setting = setting;
    this.column = column;
    statedForColumn = ofColumn != null;
    if (ofColumn != null) {
      perSecond = ofColumn;
    } else {
      perSecond = setting.general == null ? MILLIS : setting.general;
    }
  }

  /** Returns a setting that states one unit for every column, so that no number is ambiguous. */
  static EpochUnit always(ChronoUnit unit) {
    long perSecond = Epochs.perSecond(unit);
    return new EpochUnit(new Setting(null, Map.of(ALL_COLUMNS, perSecond)), ALL_COLUMNS, perSecond);
  }

  /** Throws {@link IllegalArgumentException} if the text is not a valid value of the option. */
  public static EpochUnit parse(String text) {
    Long general = null;
    Map<String, Long> byColumn = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String item : text.isBlank() ? new String[0] : text.strip().split("\\s*,\\s*", 0)) {
      int colon = item.lastIndexOf(':');
      Long unit = UNITS.get(item.substring(colon + 1).strip().toLowerCase(Locale.ROOT));
      if (unit == null || colon == 0) {
        throw new IllegalArgumentException(
            "expected seconds, milliseconds, microseconds or nanoseconds, or column:unit, found "
                + item);
      } else if (colon > 0) {
        String name = item.substring(0, colon).strip().replaceFirst("^([\"`])(.*)\\1$", "$2");
        if (byColumn.put(name, unit) != null) {
          throw new IllegalArgumentException(Names.quote(name) + " has two units");
        }
      } else if (general == null) {
        general = unit;
      } else {
        throw new IllegalArgumentException("only one unit can be given with no column");
      }
    }
    return new EpochUnit(new Setting(general, byColumn), ALL_COLUMNS, byColumn.get(ALL_COLUMNS));
  }

  /** The columns that the option names. */
  public Set<String> namedColumns() {
    return setting.byColumn.keySet().stream()
        .filter(name -> !name.equals(ALL_COLUMNS))
        .collect(Collectors.toSet());
  }

  /** Returns whether the option gives a unit for this column, by its name or for all columns. */
  public boolean isStated() {
    return statedForColumn || setting.general != null;
  }

  /**
   * Returns the unit if it is so certain that no year is in doubt, and otherwise null. Milliseconds
   * must be stated by the column's name, because a count of microseconds would give a far year too.
   */
  @Nullable ChronoUnit unitOfAnyYear() {
    if (statedForColumn && perSecond == MICROS) {
      return ChronoUnit.MICROS;
    }
    boolean named = !column.equals(ALL_COLUMNS) && setting.byColumn.containsKey(column);
    return named && perSecond == MILLIS ? ChronoUnit.MILLIS : null;
  }

  /** How many of the unit make a second. */
  public long perSecond() {
    return perSecond;
  }

  /**
   * Returns the given unit for this column, unless the option states a unit for the column by name.
   */
  public EpochUnit unlessNamed(long otherPerSecond) {
    return setting.byColumn.containsKey(column)
        ? this
        : new EpochUnit(setting, column, otherPerSecond);
  }

  EpochUnit forColumn(String name) {
    return new EpochUnit(
        setting, name, setting.byColumn.getOrDefault(name, setting.byColumn.get(ALL_COLUMNS)));
  }

  /**
   * Refuses a timestamp whose unit is ambiguous. Debezium chooses each column's unit by its
   * precision, so in Debezium's events a unit that is stated for all columns is still checked.
   * Microseconds and nanoseconds are checked in all records, because an event that was flattened
   * earlier looks like any other record.
   */
  void checkTimestamp(Instant time, boolean fromDebezium) {
    checkForDays(time, fromDebezium);
    if (statedForColumn
        || perSecond < MILLIS
        || (setting.general != null && perSecond == MILLIS && !fromDebezium)) {
      return;
    }
    long seconds = time.getEpochSecond();
    if (seconds >= NEAR_1970_FROM && seconds < NEAR_1970_TO) {
      // A count such as 0 or -1 is within a day of 1970 in every unit.
      if (Math.abs(count(time)) >= SECONDS_A_DAY) {
        throw ambiguousUnit("it is within weeks of 1970-01-01", perSecond / 1000);
      }
    } else if (perSecond == MILLIS && isFarOff(seconds)) {
      throw ambiguousUnit("it is outside the years 1700 to 2299", MICROS);
    } else if (perSecond == MICROS && Math.abs(seconds) < NANOS) {
      if (isEndOfCalendar(seconds * 1000 + time.get(ChronoField.NANO_OF_SECOND) / MICROS)) {
        throw ambiguousUnit(
            "it is near 1970, and as milliseconds it is an end of the calendar", MILLIS);
      }
    }
  }

  /** Debezium sends a date as a count of days, and so does Kafka's JsonConverter. */
  private void checkForDays(Instant time, boolean fromDebezium) {
    if (statedForColumn || Math.abs(time.getEpochSecond()) >= SECONDS_A_DAY) {
      return;
    }
    long count = count(time);
    boolean mayBeDays =
        fromDebezium
            ? Math.abs(count) > 1 && Math.abs(count) < SECONDS_A_DAY
            : setting.general == null && count >= DAYS_FROM && count < DAYS_TO;
    if (mayBeDays) {
      throw new BadRecordException(
          "the number may be a date, as a count of days; give it a date column or CAST it to DATE,"
              + (" or " + advice(perSecond) + " if it is a time"));
    }
  }

  /** Returns the number from which a time near 1970 was computed. */
  private long count(Instant time) {
    return time.getEpochSecond() * perSecond
        + time.get(ChronoField.NANO_OF_SECOND) / (NANOS / perSecond);
  }

  /**
   * Refuses a time of day or an interval from Debezium if its unit is ambiguous. Unlike a
   * timestamp, such a value does not reveal its unit by its size.
   *
   * @param mayBeMillis whether the column has so few fractional digits that Debezium would send
   *     milliseconds
   */
  void checkDurationOfDebezium(Duration time, boolean mayBeMillis) {
    if (statedForColumn || time.isZero()) {
      return;
    } else if (setting.general == null) {
      throw new BadRecordException(
          "Debezium's events have no schema here, so the number has no unit; "
              + advice(MICROS)
              + ", which is usual for Debezium");
    } else if (mayBeMillis && perSecond == MICROS && time.toSeconds() <= SECONDS_A_DAY / 1000) {
      throw ambiguousUnit("it is just after midnight", MILLIS);
    }
  }

  /** Returns the error for a number that is outside the valid range in this unit. */
  BadRecordException outOfRange(String range) {
    return new BadRecordException(
        ("as " + name(perSecond) + " the number is outside " + range)
            + ("; " + advice(perSecond == NANOS ? MICROS : perSecond * 1000))
            + ", or the unit that it does count");
  }

  private BadRecordException ambiguousUnit(String reading, long likelier) {
    return new BadRecordException(
        ("the number's unit is in doubt, because as " + name(perSecond) + " " + reading)
            + ("; " + advice(likelier) + ", or the unit that it does count"));
  }

  private String advice(long unit) {
    return "set " + OPTION + "=" + column + ":" + name(unit);
  }

  private static boolean isFarOff(long seconds) {
    boolean infinite = seconds < FIRST_DAY || seconds >= LAST_DAY + SECONDS_A_DAY;
    return (seconds < LIKELY_FROM || seconds >= LIKELY_TO)
        && !infinite
        && !isEndOfCalendar(seconds);
  }

  /** Allows a margin of one day, because a time zone can shift such a value. */
  private static boolean isEndOfCalendar(long seconds) {
    return Math.abs(seconds - FIRST_DAY) <= SECONDS_A_DAY
        || Math.abs(seconds - LAST_DAY) <= SECONDS_A_DAY;
  }

  private static String name(long perSecond) {
    return UNITS.entrySet().stream()
        .filter(unit -> unit.getValue() == perSecond)
        .map(Map.Entry::getKey)
        .findAny()
        .orElse("a count of its column's ticks");
  }

  private static long secondsAt(String day) {
    return Instant.parse(day + "T00:00:00Z").getEpochSecond();
  }

  /**
   * Plugins share a connection pool and a cache only if their options, including this one, are
   * equal.
   */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof EpochUnit unit
        && setting.equals(unit.setting)
        && column.equals(unit.column);
  }

  @Override
  public int hashCode() {
    return Objects.hash(setting, column);
  }
}
