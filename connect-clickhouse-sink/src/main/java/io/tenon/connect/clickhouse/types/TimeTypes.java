package io.tenon.connect.clickhouse.types;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.ValueType;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.List;

/** Dates and timestamps, as the counts of days or ticks that the server stores. */
final class TimeTypes {
  /** What the server stores for an absent Date32. */
  private static final long DATE32_ZERO = LocalDate.of(1900, 1, 1).toEpochDay();

  private final TimeRules rules;
  private final ServerTypes server;

  TimeTypes(TimeRules rules, ServerTypes server) {
    this.rules = rules;
    this.server = server;
  }

  ColumnType date() {
    return days(LocalDate.EPOCH, LocalDate.ofEpochDay(0xffff), Short.BYTES);
  }

  ColumnType date32() {
    ColumnType days = days(server.date32().first(), server.date32().last(), Integer.BYTES);
    return new ColumnType(days.values(), days.encoder(), DATE32_ZERO);
  }

  ColumnType dateTime(List<String> zone) {
    return ticks(zone, 1, Instant.EPOCH, Instant.ofEpochSecond(1L << Integer.SIZE), Integer.BYTES);
  }

  /** The server's range is one of dates in the column's zone, and the ticks must fit in 64 bits. */
  ColumnType dateTime64(List<String> arguments) {
    long perSecond = BigInteger.TEN.pow(Integer.parseInt(arguments.get(0))).longValue();
    List<String> zone = arguments.subList(1, arguments.size());
    ZoneId shown = zoneOf(zone, ZoneOffset.UTC);
    long first = server.dateTime64().first().atStartOfDay(shown).toEpochSecond();
    long end = server.dateTime64().last().plusDays(1).atStartOfDay(shown).toEpochSecond();
    return ticks(
        zone,
        perSecond,
        Instant.ofEpochSecond(Math.max(first, Long.MIN_VALUE / perSecond)),
        Instant.ofEpochSecond(Math.min(end, Long.MAX_VALUE / perSecond)),
        Long.BYTES);
  }

  private ColumnType days(LocalDate first, LocalDate last, int width) {
    return NumberTypes.storedAsInteger(
        formatted(rules.temporals().date())
            .then(
                value -> {
                  LocalDate date = (LocalDate) value;
                  if (date.isBefore(first) || date.isAfter(last)) {
                    throw date.equals(LocalDate.MAX) || date.equals(LocalDate.MIN)
                        ? infinite()
                        : new BadRecordException("the date is outside " + first + " to " + last);
                  }
                  return date.toEpochDay();
                }),
        width);
  }

  /** A time with no zone is read in the column's zone, if the column has one. */
  private ColumnType ticks(
      List<String> zone, long perSecond, Instant first, Instant end, int width) {
    ValueType instants =
        rules.temporalsFor(zoneOf(zone, rules.temporals().zone()), perSecond).instant();
    long nanosEach = 1_000_000_000 / perSecond;
    return NumberTypes.storedAsInteger(
        formatted(rules.usesColumnUnit() ? instants : withUnitHint(instants))
            .then(
                value -> {
                  Instant time = (Instant) value;
                  if (time.isBefore(first) || !time.isBefore(end)) {
                    throw outside(time, first, end);
                  }
                  return time.getEpochSecond() * perSecond
                      + rules.ticks(time.get(ChronoField.NANO_OF_SECOND), nanosEach);
                }),
        width);
  }

  private static ZoneId zoneOf(List<String> zone, ZoneId otherwise) {
    return zone.isEmpty()
        ? otherwise
        : ZoneId.of(ClickHouseSyntax.unquote(zone.get(0)), ZoneId.SHORT_IDS);
  }

  private static BadRecordException outside(Instant time, Instant first, Instant end) {
    return time.equals(Instant.MAX) || time.equals(Instant.MIN)
        ? infinite()
        : new BadRecordException(
            "the time is not between "
                + first
                + " and "
                + end
                + "; if it is a number, check epoch.unit");
  }

  private static BadRecordException infinite() {
    return new BadRecordException(
        "the date is infinite, which ClickHouse's dates cannot be; use a String column");
  }

  /**
   * Adds a hint to the error for a bare number, because producers that were written for
   * ClickHouse's own connector count in the unit of each column.
   */
  private static ValueType withUnitHint(ValueType instants) {
    return source -> {
      Coercion usual = instants.from(source);
      if (ConnectType.logicalOf(source) != null) {
        return usual;
      }
      return value -> {
        try {
          return usual.apply(value);
        } catch (BadRecordException e) {
          throw value instanceof Number
              ? new BadRecordException(
                  e.getMessage()
                      + ". If every number counts in its column's own unit, set"
                      + " epoch.unit.of.column=true")
              : e;
        }
      };
    };
  }

  private ValueType formatted(ValueType type) {
    DateTimeFormatter pattern = rules.format();
    if (pattern == null) {
      return type;
    }
    return source -> {
      Coercion usual = type.from(source);
      Coercion plain = type.from(null);
      return value ->
          value instanceof String text ? plain.apply(parse(text, pattern)) : usual.apply(value);
    };
  }

  /** A text with no zone is in UTC, as in ClickHouse's own connector. */
  private static Instant parse(String text, DateTimeFormatter pattern) {
    try {
      TemporalAccessor parts = pattern.parse(text.strip());
      return ZonedDateTime.of(
              LocalDate.from(parts),
              requireNonNullElse(parts.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT),
              requireNonNullElse(
                  parts.query(TemporalQueries.offset()),
                  requireNonNullElse(parts.query(TemporalQueries.zone()), ZoneOffset.UTC)))
          .toInstant();
    } catch (DateTimeException e) {
      throw new BadRecordException("the text does not fit the column's pattern in dateTimeFormats");
    }
  }
}
