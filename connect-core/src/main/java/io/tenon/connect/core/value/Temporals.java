package io.tenon.connect.core.value;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.plugin.OptionGroup;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/**
 * Date and time columns. The {@code MAX} and {@code MIN} of each class stand for the infinities.
 *
 * @param zone the zone of a date and time that has none, in a record or in a column
 * @param epochUnit what a bare number counts, in any column but a date
 */
public record Temporals(ZoneId zone, ChronoUnit epochUnit) {
  /** For values that no option says how to read. */
  public static final Temporals UTC_MILLIS = new Temporals(ZoneOffset.UTC, ChronoUnit.MILLIS);

  private static final String ZONE = "db.timezone";
  private static final String EPOCH_UNIT = "epoch.unit";
  private static final Pattern NUMBER = Pattern.compile("[-+]?\\d+(\\.\\d+)?");
  private static final Pattern COMPACT_DATE =
      Pattern.compile("((?:19|20)\\d\\d)(0[1-9]|1[0-2])(0[1-9]|[12]\\d|3[01])(\\d{6})?");

  private enum EpochUnit {
    SECONDS(ChronoUnit.SECONDS),
    MILLISECONDS(ChronoUnit.MILLIS),
    MICROSECONDS(ChronoUnit.MICROS),
    NANOSECONDS(ChronoUnit.NANOS);

    private final ChronoUnit unit;

    EpochUnit(ChronoUnit unit) {
      this.unit = unit;
    }
  }

  public static void define(OptionGroup group) {
    group.optional(
        ZONE,
        ConfigDef.Type.STRING,
        "UTC",
        OptionGroup.parsedBy(Temporals::zoneNamed),
        "The zone of a date and time that has none, in a record or in a column.");
    defineEpochUnit(
        group,
        "What a bare number counts in a timestamp, time or interval column. Debezium without"
            + " schemas sends microseconds.");
  }

  /** For a plugin that has no database, and so no zone but UTC. */
  public static void defineEpochUnit(OptionGroup group, String doc) {
    group.choice(EPOCH_UNIT, EpochUnit.class, EpochUnit.MILLISECONDS, doc);
  }

  public static Temporals inUtc(AbstractConfig config) {
    return new Temporals(
        ZoneOffset.UTC, OptionGroup.chosen(config, EPOCH_UNIT, EpochUnit.class).unit);
  }

  public static Temporals of(AbstractConfig config) {
    return new Temporals(zoneNamed(config.getString(ZONE)), inUtc(config).epochUnit);
  }

  /** Gives a {@link LocalDate}. A time of day other than midnight is refused. */
  public ValueType date() {
    return source -> LogicalType.decoding(source, this::toDate);
  }

  /** Gives the {@link Duration} since midnight, which can hold 24:00. */
  public ValueType time() {
    return source -> LogicalType.decoding(source, this::toTime);
  }

  /** Gives a {@link LocalDateTime}. */
  public ValueType timestamp() {
    return source ->
        LogicalType.decoding(
            source,
            value -> {
              Temporal time = toPointInTime(value);
              return time instanceof Instant instant ? toWallClock(instant, zone) : time;
            });
  }

  /** Gives an {@link Instant}. */
  public ValueType instant() {
    return source ->
        LogicalType.decoding(
            source,
            value -> {
              Temporal time = toPointInTime(value);
              return time instanceof LocalDateTime local ? toInstant(local) : time;
            });
  }

  /** Gives a {@link String}: a number becomes an ISO-8601 duration, and text stays as it is. */
  public ValueType interval() {
    return source ->
        LogicalType.decoding(
            source, value -> Scalars.toText(isNumber(value) ? toDuration(value) : value, null));
  }

  static LocalDateTime toWallClock(Instant instant, ZoneId zone) {
    if (instant.equals(Instant.MAX) || instant.equals(Instant.MIN)) {
      return instant.equals(Instant.MAX) ? LocalDateTime.MAX : LocalDateTime.MIN;
    }
    return LocalDateTime.ofInstant(instant, zone);
  }

  /** Where clocks go back, PostgreSQL takes the later of the two readings, and so does this. */
  private Instant toInstant(LocalDateTime local) {
    if (local.equals(LocalDateTime.MAX) || local.equals(LocalDateTime.MIN)) {
      return local.equals(LocalDateTime.MAX) ? Instant.MAX : Instant.MIN;
    }
    return local.atZone(zone).withLaterOffsetAtOverlap().toInstant();
  }

  private LocalDate toDate(Object value) {
    if (value instanceof LocalDate date) {
      return date;
    }
    if (isNumber(value)) {
      // As a count of days, 20240301 would be past the year 9999, so it has only one reading.
      Matcher compact = COMPACT_DATE.matcher(value.toString().strip());
      return compact.matches() && compact.group(4) == null
          ? toDate(compact.replaceFirst("$1-$2-$3"))
          : Epochs.date(Numbers.toLong(value));
    }
    LocalDateTime local = asWritten(value);
    if (!local.toLocalTime().equals(LocalTime.MIDNIGHT) && !local.equals(LocalDateTime.MAX)) {
      throw new BadRecordException("the value has a time of day, which the column cannot keep");
    }
    return local.toLocalDate();
  }

  /** The date and time that a value shows in its own zone, or in UTC if it is an instant. */
  private LocalDateTime asWritten(Object value) {
    Temporal time =
        value instanceof String text
            ? TemporalText.parseDateTime(text.strip())
            : toPointInTime(value);
    return time instanceof Instant instant
        ? toWallClock(instant, ZoneOffset.UTC)
        : LocalDateTime.from(time);
  }

  private Duration toTime(Object value) {
    if (value instanceof LocalTime time) {
      return Duration.ofNanos(time.toNanoOfDay());
    }
    if (value instanceof String text && !isNumber(value)) {
      return TemporalText.parseTime(text.strip());
    }
    Duration time;
    if (value instanceof java.util.Date date) {
      time = Duration.ofMillis(Epochs.millis(date));
    } else if (isNumber(value)) {
      time = toDuration(value);
    } else {
      throw Mismatch.expected("a time of day", value);
    }
    if (time.isNegative() || time.compareTo(Duration.ofDays(1)) > 0) {
      throw new BadRecordException("the time is outside one day; check " + EPOCH_UNIT);
    }
    return time;
  }

  /** Gives an {@link Instant}, or a {@link LocalDateTime} if the value has no zone. */
  private Temporal toPointInTime(Object value) {
    if (value instanceof Instant || value instanceof LocalDateTime) {
      return (Temporal) value;
    } else if (value instanceof LocalDate date) {
      return date.atStartOfDay();
    } else if (value instanceof java.util.Date date) {
      return Epochs.instant(Epochs.millis(date), ChronoUnit.MILLIS);
    } else if (isNumber(value)) {
      return fromEpoch(value);
    } else if (value instanceof String text) {
      Temporal time = TemporalText.parseDateTime(text.strip());
      return time instanceof OffsetDateTime zoned ? zoned.toInstant() : time;
    }
    throw Mismatch.expected("a date and time", value);
  }

  private Instant fromEpoch(Object value) {
    if (value instanceof String text && COMPACT_DATE.matcher(text.strip()).matches()) {
      throw new BadRecordException(
          "the digits could be a date or a count since 1970; write the date as 2024-03-01");
    }
    try {
      if (Numbers.isWhole(value)) {
        return Epochs.instant(((Number) value).longValue(), epochUnit);
      }
      Duration time = toDuration(value);
      return Epochs.instant(time.toSeconds(), ChronoUnit.SECONDS).plusNanos(time.toNanosPart());
    } catch (BadRecordException e) {
      throw new BadRecordException(
          "the number is no time in the years 1 to 9999; set " + EPOCH_UNIT + " to what it counts");
    }
  }

  private Duration toDuration(Object value) {
    BigDecimal seconds =
        Numbers.toDecimal(value).multiply(BigDecimal.valueOf(epochUnit.getDuration().toNanos(), 9));
    BigDecimal whole = seconds.setScale(0, RoundingMode.FLOOR);
    return Duration.ofSeconds(
        Numbers.toLong(whole), seconds.subtract(whole).movePointRight(9).longValue());
  }

  private static boolean isNumber(Object value) {
    return value instanceof Number
        || (value instanceof String text && NUMBER.matcher(text.strip()).matches());
  }

  /** In any letter case. */
  public static ZoneId zoneNamed(String name) {
    return ZoneId.of(
        ZoneId.getAvailableZoneIds().stream().filter(name::equalsIgnoreCase).findAny().orElse(name),
        ZoneId.SHORT_IDS);
  }
}
