package io.tenon.connect.core.value;

import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.text.Whitespace;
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
import org.jspecify.annotations.Nullable;

/**
 * Coercions for date and time columns. The {@code MAX} and {@code MIN} of each Java class represent
 * the infinities.
 *
 * @param zone the time zone for a date and time that has no zone, in a record or in a column
 * @param epochUnit the unit of a bare number, in any column except a date
 */
public record Temporals(ZoneId zone, EpochUnit epochUnit) {
  /** For numbers that are known to count milliseconds. */
  public static final Temporals UTC_MILLIS = new Temporals(ZoneOffset.UTC, ChronoUnit.MILLIS);

  private static final String ZONE = "db.timezone";
  private static final int MILLISECOND_DIGITS = 3;
  private static final Pattern NUMBER = Pattern.compile("[-+]?\\d+(\\.\\d+)?([eE][-+]?\\d{1,2})?");
  private static final Pattern COMPACT_DATE =
      Pattern.compile("((?:19|20)\\d\\d)(0[1-9]|1[0-2])(0[1-9]|[12]\\d|3[01])(\\d{6})?");

  /** Every bare number counts in this unit. */
  public Temporals(ZoneId zone, ChronoUnit unit) {
    this(zone, EpochUnit.always(unit));
  }

  public static void define(OptionGroup group) {
    group.optional(
        ZONE,
        ConfigDef.Type.STRING,
        "UTC",
        OptionGroup.parsedBy(Temporals::zoneNamed),
        "The zone of a date and time that has none, in a record or in a column.");
    defineEpochUnit(group, "What a bare number counts in a timestamp, time or interval column.");
  }

  /** Defines only {@code epoch.unit}, for a plugin that has no database and always uses UTC. */
  public static void defineEpochUnit(OptionGroup group, String doc) {
    group.optional(
        EpochUnit.OPTION,
        ConfigDef.Type.STRING,
        "",
        OptionGroup.parsedBy(EpochUnit::parse),
        doc
            + " It is `seconds`, `milliseconds`, `microseconds` or `nanoseconds`, or"
            + " `column:unit,...`, where `*` names all other columns. If it is not set, a number"
            + " counts milliseconds, and is a bad record where that is in doubt.");
  }

  public static Temporals inUtc(AbstractConfig config) {
    return new Temporals(ZoneOffset.UTC, EpochUnit.parse(config.getString(EpochUnit.OPTION)));
  }

  public static Temporals of(AbstractConfig config) {
    return new Temporals(zoneNamed(config.getString(ZONE)), inUtc(config).epochUnit);
  }

  /** Returns the coercions for one column, whose unit {@code epoch.unit} may state by name. */
  public Temporals forColumn(String name) {
    return new Temporals(zone, epochUnit.forColumn(name));
  }

  /** Gives a {@link LocalDate}. A time of day other than midnight is refused. */
  public ValueType date() {
    return reading((value, fromDebezium) -> toDate(value, fromDebezium));
  }

  /** Gives the {@link Duration} since midnight, which can hold 24:00. */
  public ValueType time() {
    return time(-1);
  }

  /** As {@link #time()}, for a column that declares how many digits of a second it keeps. */
  public ValueType time(int digits) {
    boolean mayBeMillis = digits >= 0 && digits <= MILLISECOND_DIGITS;
    return reading((value, fromDebezium) -> toTime(value, fromDebezium, mayBeMillis));
  }

  /**
   * Gives a {@link Duration}, for a column such as MySQL's TIME, whose values may be negative or
   * longer than a day.
   *
   * @param digits how many digits of a second the column keeps, or -1 if it does not say
   */
  public ValueType duration(int digits) {
    boolean mayBeMillis = digits >= 0 && digits <= MILLISECOND_DIGITS;
    return reading((value, fromDebezium) -> toSignedTime(value, fromDebezium, mayBeMillis));
  }

  public ValueType duration() {
    return duration(-1);
  }

  /** Gives a {@link LocalDateTime}. */
  public ValueType timestamp() {
    return reading(
        (value, fromDebezium) -> {
          Temporal time = toPointInTime(value, fromDebezium);
          return time instanceof Instant instant ? toWallClock(instant, zone) : time;
        });
  }

  /** Gives an {@link Instant}. */
  public ValueType instant() {
    return reading(
        (value, fromDebezium) -> {
          Temporal time = toPointInTime(value, fromDebezium);
          return time instanceof LocalDateTime local ? toInstant(local) : time;
        });
  }

  /** Gives a {@link String}: a number becomes an ISO-8601 duration, and text stays as it is. */
  public ValueType interval() {
    return reading(
        (value, fromDebezium) ->
            Scalars.toText(isNumber(value) ? toDuration(value, fromDebezium, false) : value, null));
  }

  /** Converts a value after its logical type, if it has one, has been decoded. */
  private interface Reader {
    Object read(Object value, boolean fromDebezium);
  }

  private static ValueType reading(Reader reader) {
    return UnionValues.unwrapping(
        source -> {
          if (DebeziumJson.of(source) != null) {
            return value ->
                reader.read(
                    value instanceof String text ? Epochs.namingInfinity(text) : value, true);
          }
          return ConnectType.decoding(source, value -> reader.read(value, false));
        });
  }

  static LocalDateTime toWallClock(Instant instant, ZoneId zone) {
    if (instant.equals(Instant.MAX) || instant.equals(Instant.MIN)) {
      return instant.equals(Instant.MAX) ? LocalDateTime.MAX : LocalDateTime.MIN;
    }
    return LocalDateTime.ofInstant(instant, zone);
  }

  /**
   * When clocks go back, a local time occurs twice. This takes the later instant, as PostgreSQL
   * does.
   */
  private Instant toInstant(LocalDateTime local) {
    if (local.equals(LocalDateTime.MAX) || local.equals(LocalDateTime.MIN)) {
      return local.equals(LocalDateTime.MAX) ? Instant.MAX : Instant.MIN;
    }
    return local.atZone(zone).withLaterOffsetAtOverlap().toInstant();
  }

  private LocalDate toDate(Object value, boolean fromDebezium) {
    if (value instanceof LocalDate date) {
      return date;
    }
    if (isNumber(value)) {
      // As a count of days, 20240301 would be past the year 9999, so it can only be a date.
      long number = Numbers.toLong(value);
      Matcher compact = COMPACT_DATE.matcher(Long.toString(number));
      return compact.matches() && compact.group(4) == null
          ? toDate(compact.replaceFirst("$1-$2-$3"), fromDebezium)
          : Epochs.likelyDate(number, fromDebezium);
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
            ? TemporalText.parseDateTime(text)
            : toPointInTime(value, false);
    return time instanceof Instant instant
        ? toWallClock(instant, ZoneOffset.UTC)
        : LocalDateTime.from(time);
  }

  private Duration toSignedTime(Object value, boolean fromDebezium, boolean mayBeMillis) {
    if (value instanceof LocalTime time) {
      return Duration.ofNanos(time.toNanoOfDay());
    } else if (value instanceof Duration time) {
      return time;
    } else if (value instanceof java.util.Date date) {
      return Duration.ofMillis(Epochs.millis(date));
    } else if (isNumber(value)) {
      return toDuration(value, fromDebezium, mayBeMillis);
    } else if (value instanceof String text) {
      return TemporalText.parseDuration(text);
    }
    throw TypeMismatch.expected("a time of day", value);
  }

  private Duration toTime(Object value, boolean fromDebezium, boolean mayBeMillis) {
    Duration time = toSignedTime(value, fromDebezium, mayBeMillis);
    if (time.isNegative() || time.compareTo(Duration.ofDays(1)) > 0) {
      throw isNumber(value)
          ? epochUnit.outOfRange("one day")
          : new BadRecordException("the time is outside one day");
    }
    return time;
  }

  /** Gives an {@link Instant}, or a {@link LocalDateTime} if the value has no zone. */
  private Temporal toPointInTime(Object value, boolean fromDebezium) {
    if (value instanceof Instant || value instanceof LocalDateTime) {
      return (Temporal) value;
    } else if (value instanceof LocalDate date) {
      return date.equals(LocalDate.MAX) ? LocalDateTime.MAX : date.atStartOfDay();
    } else if (value instanceof java.util.Date date) {
      return Epochs.instant(Epochs.millis(date), ChronoUnit.MILLIS);
    } else if (isNumber(value)) {
      return fromEpoch(value, fromDebezium);
    } else if (value instanceof String text) {
      Temporal time = TemporalText.parseDateTime(text);
      return time instanceof OffsetDateTime zoned ? zoned.toInstant() : time;
    }
    throw TypeMismatch.expected("a date and time", value);
  }

  private Instant fromEpoch(Object value, boolean fromDebezium) {
    if (value instanceof String text && COMPACT_DATE.matcher(Whitespace.strip(text)).matches()) {
      throw new BadRecordException(
          "the digits could be a date or a count since 1970; write the date as 2024-03-01");
    }
    ChronoUnit certain = fromDebezium ? epochUnit.unitOfAnyYear() : null;
    if (certain != null && Numbers.isWhole(value)) {
      return Epochs.instant(((Number) value).longValue(), certain);
    }
    Instant time =
        Numbers.isWhole(value)
            ? Epochs.instant(((Number) value).longValue(), epochUnit.perSecond())
            : sinceEpoch(value);
    if (time == null) {
      throw epochUnit.outOfRange("the years 1 to 9999");
    }
    epochUnit.checkTimestamp(time, fromDebezium);
    return time;
  }

  private @Nullable Instant sinceEpoch(Object number) {
    Duration time = toDuration(number, false, false);
    Instant seconds = Epochs.instant(time.toSeconds(), 1);
    return seconds == null ? null : seconds.plusNanos(time.toNanosPart());
  }

  private Duration toDuration(Object value, boolean fromDebezium, boolean mayBeMillis) {
    BigDecimal seconds =
        Numbers.toDecimal(value)
            .multiply(BigDecimal.valueOf(1_000_000_000 / epochUnit.perSecond(), 9));
    BigDecimal whole = seconds.setScale(0, RoundingMode.FLOOR);
    Duration time =
        Duration.ofSeconds(
            Numbers.toLong(whole), seconds.subtract(whole).movePointRight(9).longValue());
    if (fromDebezium) {
      epochUnit.checkDurationOfDebezium(time, mayBeMillis);
    }
    return time;
  }

  /** Returns whether the value is read as a count, and not as the text of a date or a time. */
  public static boolean isNumber(Object value) {
    return value instanceof Number
        || (value instanceof String text && NUMBER.matcher(Whitespace.strip(text)).matches());
  }

  /** Returns the time zone with this name in any letter case. */
  public static ZoneId zoneNamed(String name) {
    return ZoneId.of(
        ZoneId.getAvailableZoneIds().stream().filter(name::equalsIgnoreCase).findAny().orElse(name),
        ZoneId.SHORT_IDS);
  }
}
