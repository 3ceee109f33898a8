package io.tenon.connect.jdbc.portable;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.value.Decimals;
import io.tenon.connect.core.value.Names;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.core.value.ValueType;
import io.tenon.connect.jdbc.dialect.Readout;
import java.math.RoundingMode;
import java.sql.ResultSet;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Set;

/** The codecs that most databases share. They read a stored value from its text. */
public record Codecs(Temporals temporals, RoundingMode rounding) {
  private static final Set<Object> INFINITE_TIMES =
      Set.of(
          LocalDate.MIN,
          LocalDate.MAX,
          LocalDateTime.MIN,
          LocalDateTime.MAX,
          Instant.MIN,
          Instant.MAX);

  /** For a table that is only read. */
  public Codecs(Temporals temporals) {
    this(temporals, RoundingMode.UNNECESSARY);
  }

  Codecs forColumn(String name) {
    return new Codecs(temporals.forColumn(name), rounding);
  }

  public Codec bool() {
    return plain(Scalars.BOOLEAN, Readout.BOOLEAN, Column.Nature.OTHER);
  }

  public Codec integer(long min, long max) {
    Readout readout =
        max <= Byte.MAX_VALUE
            ? Readout.INT8
            : max <= Short.MAX_VALUE
                ? Readout.INT16
                : max <= Integer.MAX_VALUE ? Readout.INT32 : Readout.INT64;
    return new Codec(
        Numbers.integer(min, max),
        LookupTable.INTEGER_KEYS,
        readout,
        ResultSet::getString,
        true,
        Column.Nature.EXACT);
  }

  /** A precision of 0 stands for any number. */
  public Codec decimal(int precision, int scale) {
    ValueType any = Numbers.DECIMAL.then(Numbers::toDecimal);
    return new Codec(
        precision == 0 ? any : Decimals.of(precision, scale, rounding).then(Numbers::toDecimal),
        any,
        precision == 0 ? Readout.TEXT : Readout.decimal(precision, Math.max(0, scale)),
        ResultSet::getString,
        true,
        Column.Nature.EXACT);
  }

  public Codec approximate(boolean wide) {
    ValueType finite = (wide ? Numbers.FLOAT64 : Numbers.FLOAT32).then(Codecs::finite);
    return new Codec(
        finite,
        finite,
        wide ? Readout.FLOAT64 : Readout.FLOAT32,
        ResultSet::getString,
        false,
        Column.Nature.APPROXIMATE);
  }

  /** A limit of 0 is none. */
  public Codec text(long limit, boolean exact) {
    ValueType values =
        limit <= 0 || limit >= Integer.MAX_VALUE
            ? Scalars.TEXT
            : Scalars.TEXT.then(Scalars.lengthLimit((int) limit));
    return new Codec(
        values, Scalars.TEXT, Readout.TEXT, ResultSet::getString, exact, Column.Nature.OTHER);
  }

  /** Gives a {@link UUID}. */
  public Codec uuid() {
    return plain(Scalars.UUID, Readout.UUID, Column.Nature.OTHER);
  }

  public Codec bytes() {
    return plain(Scalars.BYTES, Readout.BYTES, Column.Nature.OTHER).reading(ResultSet::getBytes);
  }

  /** Gives a {@link LocalDate}. */
  public Codec date() {
    return plain(
        temporals.date().then(Codecs::finite), Readout.date(temporals), Column.Nature.ORDERED);
  }

  /** Gives the {@link Duration} since midnight. */
  public Codec time() {
    return plain(temporals.time(), Readout.time(temporals), Column.Nature.ORDERED);
  }

  /** Gives a {@link LocalDateTime}. */
  public Codec timestamp() {
    return plain(
        temporals.timestamp().then(Codecs::finite),
        Readout.timestamp(temporals),
        Column.Nature.ORDERED);
  }

  /** Gives an {@link Instant}. */
  public Codec instant() {
    return plain(
        temporals.instant().then(Codecs::finite),
        Readout.instant(temporals),
        Column.Nature.ORDERED);
  }

  /** A lookup reads it as text. */
  public Codec unwritable(ColumnFacts column) {
    ValueType refusal =
        source -> {
          throw new MisconfigurationException(
              "the sink cannot write the type "
                  + column.typeName()
                  + " of column "
                  + Names.quote(column.name())
                  + "; change the type, or leave the field out with field.exclude.list");
        };
    return new Codec(
        refusal, Scalars.TEXT, Readout.TEXT, ResultSet::getString, false, Column.Nature.OTHER);
  }

  /** As in {@code 10:15:30.25}, up to {@code 24:00:00}. */
  public static String clockText(Duration time) {
    return time.toDays() == 1
        ? "24:00:00"
        : DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay(time.toNanos()));
  }

  private static Codec plain(ValueType type, Readout readout, Column.Nature nature) {
    return new Codec(type, type, readout, ResultSet::getString, true, nature);
  }

  private static Object finite(Object value) {
    boolean finite =
        value instanceof Number number
            ? Double.isFinite(number.doubleValue())
            : !INFINITE_TIMES.contains(value);
    if (!finite) {
      throw new BadRecordException("the column holds no NaN or infinity");
    }
    return value;
  }
}
