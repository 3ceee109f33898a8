package io.tenon.connect.jdbc.dialect.mysql;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.jdbc.dialect.ColumnReader.Getter;
import java.sql.ResultSet;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How {@code 0000-00-00} is read. The constants are the values of Connector/J's parameter. */
enum ZeroDates {
  EXCEPTION,
  CONVERT_TO_NULL,
  ROUND;

  /**
   * Stands for the zero date in a cursor's position. It is before every date that MySQL stores, so
   * positions sort as their rows do.
   */
  static final LocalDateTime POSITION = LocalDateTime.of(-1, 12, 1, 0, 0);

  private static final String ZERO = "0000-00-00";
  private static final Pattern INCOMPLETE =
      Pattern.compile("\\d{4}-(00-\\d\\d|\\d\\d-00)([ T]\\d\\d:\\d\\d:\\d\\d(\\.\\d{1,6})?)?");

  /** Takes the spelling of any version of Connector/J. Returns null for another word. */
  static @Nullable ZeroDates named(String name) {
    return Stream.of(values())
        .filter(each -> each.name().replace("_", "").equalsIgnoreCase(name.replace("_", "")))
        .findAny()
        .orElse(null);
  }

  /** Whether the value is the text of a date whose month or day is zero. */
  static boolean isIncomplete(Object value) {
    return value instanceof String text
        && text.contains("-00")
        && INCOMPLETE.matcher(text).matches();
  }

  /** Reads a column of the family {@code date}, {@code datetime} or {@code timestamp}. */
  Getter getter(String family) {
    Getter exact = positionGetter(family);
    Object zero = inZoneOf(family, POSITION);
    return (row, index) -> {
      Object stored = exact.get(row, index);
      if (!zero.equals(stored)) {
        return stored;
      }
      return switch (this) {
        case CONVERT_TO_NULL -> null;
        case ROUND -> inZoneOf(family, LocalDateTime.of(1, 1, 1, 0, 0));
        case EXCEPTION ->
            throw new BadRecordException(
                ("the date is " + ZERO + ", which " + ConnectorJParameters.ZERO_DATES)
                    + "=CONVERT_TO_NULL in connection.url would read as null");
      };
    };
  }

  /**
   * As {@link #getter}, but reads the zero date as {@link #POSITION}. A time is not read as text,
   * because the driver shifts the text of one that does not exist in the JVM's zone.
   */
  static Getter positionGetter(String family) {
    boolean hasTime = !family.equals("date");
    return (row, index) -> {
      LocalDateTime time = hasTime ? validTime(row, index) : null;
      if (time != null) {
        return inZoneOf(family, time);
      }
      String text = row.getString(index);
      return text != null && text.startsWith(ZERO) ? inZoneOf(family, POSITION) : text;
    };
  }

  private static @Nullable LocalDateTime validTime(ResultSet row, int index) throws SQLException {
    try {
      return row.getObject(index, LocalDateTime.class);
    } catch (SQLDataException | DateTimeException notInTheCalendar) {
      return null;
    }
  }

  private static Object inZoneOf(String family, LocalDateTime time) {
    return family.equals("timestamp") ? time.toInstant(ZoneOffset.UTC) : time;
  }
}
