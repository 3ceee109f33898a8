package io.tenon.connect.core.config;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as Flink spells them: {@code 10 s}, {@code 5min}, {@code PT1H}, or milliseconds. */
public final class Durations {
  private static final Pattern AMOUNT_AND_UNIT = Pattern.compile("(\\d{1,15})\\s*(\\p{L}*)");

  private Durations() {}

  public static Duration parse(String text) {
    Duration duration = parseOrZero(text);
    if (duration.isZero()) {
      throw new IllegalArgumentException("expected a duration above zero");
    }
    return duration;
  }

  public static Duration parseOrZero(String text) {
    Matcher parts = AMOUNT_AND_UNIT.matcher(text.strip().toLowerCase(Locale.ROOT));
    try {
      Duration duration =
          parts.matches()
              ? Duration.of(Long.parseLong(parts.group(1)), unit(parts.group(2)))
              : Duration.parse(text.strip());
      if (duration.toNanos() >= 0) {
        return duration;
      }
    } catch (DateTimeException | ArithmeticException e) {
      throw new IllegalArgumentException("expected a duration such as 500 ms, 30 s or 10 min", e);
    }
    throw new IllegalArgumentException("expected a duration above zero");
  }

  private static ChronoUnit unit(String label) {
    return switch (label) {
      case "ns", "nano", "nanos", "nanosecond", "nanoseconds" -> ChronoUnit.NANOS;
      case "µs", "us", "micro", "micros", "microsecond", "microseconds" -> ChronoUnit.MICROS;
      case "", "ms", "milli", "millis", "millisecond", "milliseconds" -> ChronoUnit.MILLIS;
      case "s", "sec", "secs", "second", "seconds" -> ChronoUnit.SECONDS;
      case "m", "min", "mins", "minute", "minutes" -> ChronoUnit.MINUTES;
      case "h", "hour", "hours" -> ChronoUnit.HOURS;
      case "d", "day", "days" -> ChronoUnit.DAYS;
      default -> throw new IllegalArgumentException("the unit must be ms, s, min, h or d");
    };
  }
}
