package io.tenon.connect.core.value;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.text.Whitespace;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.Temporal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses and formats dates and times. It accepts ISO-8601 and similar forms that are unambiguous.
 */
final class TemporalText {
  private static final String TIME =
      "(?<hour>\\d{1,2}):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,18}))?)?"
          + " ?(?<half>[ap]m)?";
  private static final String ZONE =
      " ?(?<zone>z|utc|gmt)?(?<offset>[+-]\\d\\d(?::?\\d\\d){0,2})?(?:\\[(?<region>[\\w/+-]+)])?";
  private static final Pattern TIME_OF_DAY = Pattern.compile(TIME + ZONE, Pattern.CASE_INSENSITIVE);
  private static final String WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?";
  private static final Pattern YEAR_FIRST =
      dateAndTime("(?<year>\\d{4}|[-+]?\\d{4,7}(?=-))[-/.](?<month>\\d{1,2})[-/.](?<day>\\d{1,2})");
  private static final Pattern DAY_AND_MONTH_NAME =
      dateAndTime(WEEKDAY + "(?<day>\\d{1,2})[ -](?<month>[a-z]{3,9})[ -](?<year>\\d{4})");
  private static final Pattern MONTH_NAME_AND_DAY =
      dateAndTime(WEEKDAY + "(?<month>[a-z]{3,9}) (?<day>\\d{1,2}),? (?<year>\\d{4})");

  /** ISO-8601 without separators, as in {@code 20240301T100000Z}. */
  private static final Pattern BASIC =
      Pattern.compile(
          "(?<year>\\d{4})(?<month>\\d\\d)(?<day>\\d\\d)t(?<hour>\\d\\d)(?<minute>\\d\\d)"
              + "(?:(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,18}))?)?(?<half>[ap]m)?"
              + ZONE,
          Pattern.CASE_INSENSITIVE);

  private static final Pattern YEAR_LAST =
      Pattern.compile("\\d{1,2}[-/.]\\d{1,2}[-/.]\\d{2,4}\\b.*");

  private static final Pattern SIGNED_TIME =
      Pattern.compile("(-)?(\\d{1,12}):([0-5]\\d)(?::([0-5]\\d(?:\\.\\d{1,9})?))?");
  private static final String BEFORE_CHRIST = " BC";

  private TemporalText() {}

  /**
   * Returns an {@link OffsetDateTime} if the text has a zone, and otherwise a {@link
   * LocalDateTime}. The {@code MAX} and {@code MIN} of the latter represent the infinities.
   */
  static Temporal parseDateTime(String given) {
    String whole = Whitespace.strip(given);
    int era = whole.length() - BEFORE_CHRIST.length();
    boolean beforeChrist = whole.regionMatches(true, era, BEFORE_CHRIST, 0, BEFORE_CHRIST.length());
    String text = beforeChrist ? whole.substring(0, era) : whole;
    Matcher parts = YEAR_FIRST.matcher(text);
    if (!parts.matches()
        && !parts.usePattern(DAY_AND_MONTH_NAME).matches()
        && !parts.usePattern(MONTH_NAME_AND_DAY).matches()
        && !parts.usePattern(BASIC).matches()) {
      return switch (whole.toLowerCase(Locale.ROOT)) {
        case "infinity", "+infinity" -> LocalDateTime.MAX;
        case "-infinity" -> LocalDateTime.MIN;
        default ->
            throw new BadRecordException(
                YEAR_LAST.matcher(text).matches()
                    ? "the order of day and month is ambiguous; put the year first, as in"
                        + " 2024-03-01"
                    : "expected a date or time such as 2024-03-01T10:00:00Z, found other text");
      };
    }
    try {
      LocalDateTime local =
          LocalDate.of(year(parts, beforeChrist), month(parts.group("month")), number(parts, "day"))
              .atStartOfDay()
              .plus(sinceMidnight(parts));
      ZoneOffset offset = offset(parts);
      String region = parts.group("region");
      if (offset == null && region != null) {
        return local
            .atZone(Temporals.zoneNamed(region))
            .withLaterOffsetAtOverlap()
            .toOffsetDateTime();
      }
      return offset == null ? local : local.atOffset(offset);
    } catch (DateTimeException e) {
      throw new BadRecordException("there is no such date or time: " + e.getMessage());
    }
  }

  /** Parses a time of day, a time such as {@code -838:59:59}, or an ISO-8601 duration. */
  static Duration parseDuration(String given) {
    String text = Whitespace.strip(given);
    Matcher parts = SIGNED_TIME.matcher(text);
    if (parts.matches()) {
      Duration size =
          Duration.ofHours(Long.parseLong(parts.group(2)))
              .plusMinutes(Long.parseLong(parts.group(3)));
      if (parts.group(4) != null) {
        size = size.plusNanos(new BigDecimal(parts.group(4)).movePointRight(9).longValue());
      }
      return parts.group(1) == null ? size : size.negated();
    } else if (!text.startsWith("P") && !text.startsWith("-P")) {
      return parseTime(text);
    }
    try {
      // Debezium's intervals state their years and months even if there are none.
      return Duration.parse(text.replace("P0Y0M", "P"));
    } catch (DateTimeException e) {
      throw new BadRecordException("expected a duration with no years or months, found other text");
    }
  }

  /** The time since midnight, up to and including 24:00. */
  private static Duration parseTime(String text) {
    Matcher parts = TIME_OF_DAY.matcher(Whitespace.strip(text));
    if (!parts.matches()) {
      throw new BadRecordException("expected a time of day such as 10:15:30, found other text");
    }
    try {
      ZoneOffset offset = offset(parts);
      if (offset == null ? parts.group("region") != null : offset.getTotalSeconds() != 0) {
        throw new BadRecordException("the time has an offset, which the column cannot keep");
      }
      return sinceMidnight(parts);
    } catch (DateTimeException e) {
      throw new BadRecordException("there is no such time of day: " + e.getMessage());
    }
  }

  static String format(Temporal value) {
    if (value.equals(Instant.MAX)
        || value.equals(LocalDateTime.MAX)
        || value.equals(LocalDate.MAX)) {
      return "infinity";
    } else if (value.equals(Instant.MIN)
        || value.equals(LocalDateTime.MIN)
        || value.equals(LocalDate.MIN)) {
      return "-infinity";
    } else if (value instanceof LocalDateTime) {
      return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(value);
    }
    return value instanceof LocalTime
        ? DateTimeFormatter.ISO_LOCAL_TIME.format(value)
        : value.toString();
  }

  private static Pattern dateAndTime(String date) {
    return Pattern.compile(date + "(?:(?:t|,? +)" + TIME + ")?" + ZONE, Pattern.CASE_INSENSITIVE);
  }

  /** Returns the year as ISO-8601 counts it, where 1 BC is the year 0. */
  private static int year(Matcher parts, boolean beforeChrist) {
    int year = number(parts, "year");
    if (beforeChrist && year < 1) {
      throw new DateTimeException("the years BC start at 1");
    }
    return beforeChrist ? 1 - year : year;
  }

  /** A month by its number, or by three or more letters of its English name. */
  private static Month month(String text) {
    if (Character.isDigit(text.charAt(0))) {
      return Month.of(Integer.parseInt(text));
    }
    for (Month month : Month.values()) {
      if (month.name().regionMatches(true, 0, text, 0, text.length())) {
        return month;
      }
    }
    throw new DateTimeException("the month's name is not an English one");
  }

  private static Duration sinceMidnight(Matcher parts) {
    int hour = number(parts, "hour");
    int minute = number(parts, "minute");
    int second = number(parts, "second");
    String fraction = parts.group("fraction");
    int nanos = fraction == null ? 0 : Integer.parseInt((fraction + "00000000").substring(0, 9));
    String half = parts.group("half");
    if (half != null && hour <= 12) {
      hour = hour % 12 + (half.equalsIgnoreCase("pm") ? 12 : 0);
    }
    return hour == 24 && minute + second + nanos == 0
        ? Duration.ofDays(1)
        : Duration.ofNanos(LocalTime.of(hour, minute, second, nanos).toNanoOfDay());
  }

  private static @Nullable ZoneOffset offset(Matcher parts) {
    String offset = parts.group("offset");
    if (offset != null) {
      return ZoneOffset.of(offset);
    }
    return parts.group("zone") == null ? null : ZoneOffset.UTC;
  }

  private static int number(Matcher parts, String group) {
    String digits = parts.group(group);
    return digits == null ? 0 : Integer.parseInt(digits);
  }
}
