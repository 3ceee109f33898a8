package io.tenon.connect.transforms.sql;

import static io.tenon.connect.transforms.sql.Parameter.INTEGER;
import static io.tenon.connect.transforms.sql.Parameter.TEXT;
import static io.tenon.connect.transforms.sql.Parameter.TIMESTAMP;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.plugin.Durations;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Temporals;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.function.Function;

/** Functions of dates and timestamps. Where no zone is named, it is UTC. */
final class TimeFunctions {
  private static final Parameter FORMAT = Parameter.parsed("a date pattern", TimePattern::new);
  private static final Parameter ZONE =
      Parameter.parsed("a time zone", name -> Temporals.zoneNamed(name.strip()));
  private static final Parameter UNIT = Parameter.parsed("a unit of time", TimeFunctions::unit);
  private static final Parameter WINDOW =
      Parameter.parsed("a window's size", TimeFunctions::window);
  private static final Instant FIRST = Instant.parse("0001-01-01T00:00:00Z");
  private static final Instant END = Instant.parse("+10000-01-01T00:00:00Z");

  static final Definition.Group GROUP =
      new Definition.Group("Dates and times")
          .define(
              "FORMAT_TIMESTAMP(timestamp, pattern[, zone])",
              "As text, by a pattern of Java's `DateTimeFormatter`, in English.",
              "FORMAT_TIMESTAMP('2024-03-01T10:00:00Z', 'd MMM HH:mm', 'Asia/Tokyo')",
              call ->
                  call.taking(TIMESTAMP, FORMAT, ZONE)
                      .strict(Type.STRING, a -> pattern(a).format(a.instant(0).atZone(zone(a, 2)))))
          .define(
              "PARSE_TIMESTAMP(text, pattern[, zone])",
              "The TIMESTAMP that the text spells. A zone in the text comes first. Parts that the"
                  + " pattern lacks are those of 1970-01-01 00:00.",
              "PARSE_TIMESTAMP('01/03/2024 10:00', 'dd/MM/yyyy HH:mm', 'Europe/Paris')",
              call ->
                  giving(
                      call.taking(TEXT, FORMAT, ZONE),
                      Type.TIMESTAMP,
                      a ->
                          pattern(a)
                              .parse(a.text(0), zone(a, 2))
                              .toInstant()
                              .truncatedTo(ChronoUnit.MILLIS)))
          .define(
              "FORMAT_DATE(date, pattern)",
              "As text.",
              "FORMAT_DATE('2024-03-01', 'EEEE')",
              call ->
                  call.taking(Parameter.DATE, FORMAT)
                      .strict(Type.STRING, a -> pattern(a).format(a.get(0, LocalDate.class))))
          .define(
              "PARSE_DATE(text, pattern)",
              "The DATE that the text spells.",
              "PARSE_DATE('1 March 2024', 'd MMMM yyyy')",
              call ->
                  giving(
                      call.taking(TEXT, FORMAT),
                      Type.DATE,
                      a ->
                          pattern(a)
                              .parse(a.text(0), ZoneOffset.UTC)
                              .toLocalDate()
                              .atStartOfDay()
                              .toInstant(ZoneOffset.UTC)))
          .define(
              "FROM_UNIXTIME(milliseconds)",
              "The TIMESTAMP that long after 1970.",
              "FROM_UNIXTIME(1709287200000)",
              call ->
                  giving(
                      call.taking(INTEGER), Type.TIMESTAMP, a -> Instant.ofEpochMilli(a.whole(0))))
          .define(
              "UNIX_TIMESTAMP([timestamp])",
              "Its milliseconds since 1970. With no operand, the worker's clock, which a replay"
                  + " does not repeat.",
              "UNIX_TIMESTAMP('2024-03-01 10:00')",
              call ->
                  call.taking(TIMESTAMP)
                      .strict(
                          Type.BIGINT,
                          a -> a.has(0) ? a.instant(0).toEpochMilli() : System.currentTimeMillis()))
          .define(
              "TIMESTAMPADD(unit, count, timestamp)",
              "That many `MILLISECONDS`, `SECONDS`, `MINUTES`, `HOURS` or `DAYS` later.",
              "TIMESTAMPADD(HOURS, 36, '2024-02-28')",
              call -> shifted(call, 1))
          .define(
              "TIMESTAMPSUB(unit, count, timestamp)",
              "That much earlier.",
              "TIMESTAMPSUB(DAYS, 1, '2024-03-01')",
              call -> shifted(call, -1))
          .define(
              "CONVERT_TZ(timestamp, from_zone, to_zone)",
              "What clocks show in the second zone when they show this in the first.",
              "CONVERT_TZ('2024-03-01 10:00', 'UTC', 'America/New_York')",
              call ->
                  giving(
                      call.taking(TIMESTAMP, ZONE),
                      asPrecise(call.type(0)),
                      TimeFunctions::converted))
          .define(
              "TUMBLE_START(timestamp, size)",
              "The start of its window, among windows of that size that start in 1970.",
              "TUMBLE_START('2024-03-01 10:07:31', '5 minutes')",
              call ->
                  giving(
                      call.taking(TIMESTAMP, WINDOW),
                      Type.TIMESTAMP,
                      a ->
                          Instant.ofEpochMilli(
                              Math.floorDiv(a.instant(0).toEpochMilli(), a.whole(1))
                                  * a.whole(1))));

  private TimeFunctions() {}

  private static Expression giving(Call call, Type result, Function<Arguments, Instant> body) {
    Coercion writer = Casts.writer(result);
    return call.strict(
        result,
        a -> {
          Instant time = body.apply(a);
          if (time.isBefore(FIRST) || !time.isBefore(END)) {
            throw new BadRecordException("the result is outside the years 1 to 9999");
          }
          return writer.apply(time);
        });
  }

  /** The type of a timestamp that is moved, and must keep all its digits. */
  private static Type asPrecise(Type operand) {
    if (operand.kind() == Kind.TIMESTAMP) {
      return operand.nullable();
    }
    return operand.kind() == Kind.ANY || operand.kind() == Kind.STRING
        ? Type.EXACT_TIMESTAMP
        : Type.TIMESTAMP;
  }

  private static Expression shifted(Call call, int sign) {
    return giving(
        call.taking(UNIT, INTEGER, TIMESTAMP),
        asPrecise(call.type(2)),
        a -> a.instant(2).plus(Math.multiplyExact(a.whole(1), sign), a.get(0, ChronoUnit.class)));
  }

  private static Instant converted(Arguments a) {
    return LocalDateTime.ofInstant(a.instant(0), ZoneOffset.UTC)
        .atZone(zone(a, 1))
        .withZoneSameInstant(zone(a, 2))
        .toLocalDateTime()
        .toInstant(ZoneOffset.UTC);
  }

  private static TimePattern pattern(Arguments a) {
    return a.get(1, TimePattern.class);
  }

  private static ZoneId zone(Arguments a, int index) {
    return a.has(index) ? a.get(index, ZoneId.class) : ZoneOffset.UTC;
  }

  private static ChronoUnit unit(String name) {
    return switch (name.strip().toUpperCase(Locale.ROOT).replaceFirst("S$", "")) {
      case "MILLISECOND" -> ChronoUnit.MILLIS;
      case "SECOND" -> ChronoUnit.SECONDS;
      case "MINUTE" -> ChronoUnit.MINUTES;
      case "HOUR" -> ChronoUnit.HOURS;
      case "DAY" -> ChronoUnit.DAYS;
      default ->
          throw new IllegalArgumentException("use MILLISECONDS, SECONDS, MINUTES, HOURS or DAYS");
    };
  }

  private static Long window(String text) {
    Duration size = Durations.parse(text);
    if (!size.equals(Duration.ofMillis(size.toMillis()))) {
      throw new IllegalArgumentException("it must be a whole number of milliseconds");
    }
    return size.toMillis();
  }
}
