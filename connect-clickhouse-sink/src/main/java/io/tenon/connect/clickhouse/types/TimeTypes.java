package io.tenon.connect.clickhouse.types;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.Temporals;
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
import org.jspecify.annotations.Nullable;

/**
 * Dates and times, as the counts of days or ticks that the server stores. Fractional digits beyond
 * the column's precision are truncated, as the server truncates them.
 */
final class TimeTypes {
  private static final LocalDate FIRST = LocalDate.of(1900, 1, 1);
  private static final LocalDate LAST = LocalDate.of(2299, 12, 31);
  private static final int NANO_DIGITS = 9;

  private final Temporals temporals;
  private final boolean usesColumnUnit;
  private final @Nullable DateTimeFormatter format;

  TimeTypes(Temporals temporals, boolean usesColumnUnit, @Nullable DateTimeFormatter format) {
    this.usesColumnUnit = usesColumnUnit;
    this.temporals = temporals;
    this.format = format;
  }

  ColumnType date() {
    return days(LocalDate.EPOCH, LocalDate.ofEpochDay(0xffff), Short.BYTES);
  }

  ColumnType date32() {
    ColumnType days = days(FIRST, LAST, Integer.BYTES);
    return new ColumnType(days.values(), days.encoder(), FIRST.toEpochDay());
  }

  ColumnType dateTime(List<String> zone) {
    return ticks(zone, 0, Instant.EPOCH, Instant.ofEpochSecond(1L << Integer.SIZE), Integer.BYTES);
  }

  ColumnType dateTime64(List<String> arguments) {
    int digits = Integer.parseInt(arguments.get(0));
    Instant end =
        digits == NANO_DIGITS
            ? Instant.ofEpochSecond(Long.MAX_VALUE / 1_000_000_000)
            : start(LAST.plusDays(1));
    return ticks(arguments.subList(1, arguments.size()), digits, start(FIRST), end, Long.BYTES);
  }

  private ColumnType days(LocalDate first, LocalDate last, int width) {
    return NumberTypes.storedAsInteger(
        formatted(temporals.date())
            .then(
                value -> {
                  LocalDate date = (LocalDate) value;
                  if (date.isBefore(first) || date.isAfter(last)) {
                    throw new BadRecordException("the date is outside " + first + " to " + last);
                  }
                  return date.toEpochDay();
                }),
        width);
  }

  /** A time with no zone is read in the column's zone, if the column has one. */
  private ColumnType ticks(List<String> zone, int digits, Instant first, Instant end, int width) {
    long perSecond = BigInteger.TEN.pow(digits).longValue();
    Temporals local =
        new Temporals(
            zone.isEmpty()
                ? temporals.zone()
                : ZoneId.of(ClickHouseSyntax.unquote(zone.get(0)), ZoneId.SHORT_IDS),
            usesColumnUnit ? temporals.epochUnit().unlessNamed(perSecond) : temporals.epochUnit());
    long nanosEach = 1_000_000_000 / perSecond;
    return NumberTypes.storedAsInteger(
        formatted(usesColumnUnit ? local.instant() : withUnitHint(local.instant()))
            .then(
                value -> {
                  Instant time = (Instant) value;
                  if (time.isBefore(first) || !time.isBefore(end)) {
                    throw new BadRecordException(
                        "the time is not between "
                            + first
                            + " and "
                            + end
                            + "; if it is a number, check epoch.unit");
                  }
                  return time.getEpochSecond() * perSecond
                      + time.get(ChronoField.NANO_OF_SECOND) / nanosEach;
                }),
        width);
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
    DateTimeFormatter pattern = format;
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

  private static Instant start(LocalDate day) {
    return day.atStartOfDay(ZoneOffset.UTC).toInstant();
  }
}
