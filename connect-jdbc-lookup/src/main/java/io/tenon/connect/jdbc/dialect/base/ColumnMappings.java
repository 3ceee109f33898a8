package io.tenon.connect.jdbc.dialect.base;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.Decimals;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.core.value.ValueType;
import io.tenon.connect.jdbc.dialect.ReadFunction;
import java.math.RoundingMode;
import java.sql.ResultSet;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.Set;
import java.util.UUID;

/**
 * The column mappings that most databases share. Except for bytes, they read a stored value as
 * text.
 */
public record ColumnMappings(Temporals temporals, RoundingMode rounding) {
  private static final int LAST_YEAR = 9999;
  private static final Set<Object> INFINITE_TIMES =
      Set.of(
          LocalDate.MIN,
          LocalDate.MAX,
          LocalDateTime.MIN,
          LocalDateTime.MAX,
          Instant.MIN,
          Instant.MAX);

  /** For a table that is only read. */
  public ColumnMappings(Temporals temporals) {
    this(temporals, RoundingMode.UNNECESSARY);
  }

  ColumnMappings forColumn(String name) {
    return new ColumnMappings(temporals.forColumn(name), rounding);
  }

  public ColumnMapping bool() {
    return plain(Scalars.BOOLEAN, ReadFunction.BOOLEAN, Column.Category.OTHER);
  }

  public ColumnMapping integer(long min, long max) {
    ReadFunction readFunction =
        max <= Byte.MAX_VALUE
            ? ReadFunction.INT8
            : max <= Short.MAX_VALUE
                ? ReadFunction.INT16
                : max <= Integer.MAX_VALUE ? ReadFunction.INT32 : ReadFunction.INT64;
    return new ColumnMapping(
        Numbers.integer(min, max),
        LookupTable.INTEGER_KEYS,
        readFunction,
        ResultSet::getString,
        true,
        Column.Category.EXACT);
  }

  /** A precision of 0 means that the column holds any number. */
  public ColumnMapping decimal(int precision, int scale) {
    ValueType any = Numbers.DECIMAL.then(Numbers::toDecimal);
    return new ColumnMapping(
        precision == 0 ? any : Decimals.of(precision, scale, rounding).then(Numbers::toDecimal),
        any,
        precision == 0 ? ReadFunction.TEXT : ReadFunction.decimal(precision, Math.max(0, scale)),
        ResultSet::getString,
        true,
        Column.Category.EXACT);
  }

  public ColumnMapping approximate(boolean wide) {
    ValueType finite = (wide ? Numbers.FLOAT64 : Numbers.FLOAT32).then(ColumnMappings::finite);
    return new ColumnMapping(
        finite,
        finite,
        wide ? ReadFunction.FLOAT64 : ReadFunction.FLOAT32,
        ResultSet::getString,
        false,
        Column.Category.APPROXIMATE);
  }

  /** A limit of 0 means that the length is not limited. */
  public ColumnMapping text(long limit, boolean exact) {
    ValueType values =
        limit <= 0 || limit >= Integer.MAX_VALUE
            ? Scalars.TEXT
            : Scalars.TEXT.then(Scalars.lengthLimit((int) limit));
    return new ColumnMapping(
        values,
        Scalars.TEXT,
        ReadFunction.TEXT,
        ResultSet::getString,
        exact,
        Column.Category.OTHER);
  }

  /** Coerces to a {@link UUID}. */
  public ColumnMapping uuid() {
    return plain(Scalars.UUID, ReadFunction.UUID, Column.Category.OTHER);
  }

  public ColumnMapping json() {
    return plain(Json.TYPE, ReadFunction.JSON, Column.Category.OTHER).withoutPlainEquality();
  }

  public ColumnMapping bytes() {
    return plain(Scalars.BYTES, ReadFunction.BYTES, Column.Category.OTHER)
        .withGetter(ResultSet::getBytes);
  }

  /** Coerces to a {@link LocalDate}. */
  public ColumnMapping date() {
    return plain(
        temporals.date().then(ColumnMappings::finite),
        ReadFunction.date(temporals),
        Column.Category.ORDERED);
  }

  /** Coerces to the {@link Duration} since midnight. */
  public ColumnMapping time() {
    return plain(temporals.time(), ReadFunction.time(temporals), Column.Category.ORDERED);
  }

  /** Coerces to a {@link LocalDateTime}. */
  public ColumnMapping timestamp() {
    return plain(
        temporals.timestamp().then(ColumnMappings::finite),
        ReadFunction.timestamp(temporals),
        Column.Category.ORDERED);
  }

  /** Coerces to an {@link Instant}. */
  public ColumnMapping instant() {
    return plain(
        temporals.instant().then(ColumnMappings::finite),
        ReadFunction.instant(temporals),
        Column.Category.ORDERED);
  }

  /** For a type that the sink refuses to write. A lookup reads the column as text. */
  public ColumnMapping unwritable(ColumnMetadata column) {
    ValueType refusal =
        source -> {
          throw new MisconfigurationException(
              "the sink cannot write the type "
                  + column.typeName()
                  + " of column "
                  + Names.quote(column.name())
                  + "; change the type, or leave the field out with field.exclude.list");
        };
    return new ColumnMapping(
        refusal,
        Scalars.TEXT,
        ReadFunction.TEXT,
        ResultSet::getString,
        false,
        Column.Category.OTHER);
  }

  /** Formats a time of day like {@code 10:15:30.25}. The latest time is {@code 24:00:00}. */
  public static String clockText(Duration time) {
    return time.toDays() == 1
        ? "24:00:00"
        : DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay(time.toNanos()));
  }

  private static ColumnMapping plain(
      ValueType type, ReadFunction readFunction, Column.Category category) {
    return new ColumnMapping(type, type, readFunction, ResultSet::getString, true, category);
  }

  private static Object finite(Object value) {
    boolean finite =
        value instanceof Number number
            ? Double.isFinite(number.doubleValue())
            : !INFINITE_TIMES.contains(value);
    if (!finite) {
      throw new BadRecordException("the column holds no NaN or infinity");
    }
    // A driver may write another year without its sign, or only some of its digits.
    Object local = value instanceof Instant instant ? instant.atOffset(ZoneOffset.UTC) : value;
    if (local instanceof Temporal time) {
      int year = time.get(ChronoField.YEAR);
      if (year < 0 || year > LAST_YEAR) {
        throw new BadRecordException("the date is outside the years 0 to " + LAST_YEAR);
      }
    }
    return value;
  }
}
