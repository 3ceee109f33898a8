package io.tenon.connect.jdbc.source.config;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.Epochs;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.core.value.WireValues;
import io.tenon.connect.jdbc.dialect.ColumnReader;
import io.tenon.connect.jdbc.dialect.ReadFunction;
import io.tenon.connect.jdbc.source.table.SourceTable;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Time;

/** The Connect types that users may ask for in place of a column's exact one. */
public record ColumnTypeOptions(
    NumericMapping numbers, Granularity granularity, List<String> asText, Temporals temporals) {
  public static final String AS_TEXT = SourceTable.TEXT_COLUMNS;
  public static final String GRANULARITY = "timestamp.granularity";
  private static final String NUMERIC = "numeric.mapping";
  private static final String OLD_NUMERIC = "numeric.precision.mapping";
  private static final int DIGITS_OF_A_LONG = 18;
  private static final int MICRO_DIGITS = 6;

  public enum NumericMapping {
    NONE,
    PRECISION_ONLY,
    BEST_FIT,
    BEST_FIT_EAGER_DOUBLE
  }

  public enum Granularity {
    EXACT,
    CONNECT_LOGICAL,
    MICROS_LONG,
    MICROS_STRING,
    MICROS_ISO_DATETIME_STRING,
    NANOS_LONG,
    NANOS_STRING,
    NANOS_ISO_DATETIME_STRING
  }

  static void define(OptionGroup group) {
    group
        .choice(
            NUMERIC,
            NumericMapping.class,
            null,
            "Whether decimals of a declared size become integers, or also doubles; see [the"
                + " types](jdbc-source.md#types).")
        .optional(
            OLD_NUMERIC,
            ConfigDef.Type.BOOLEAN,
            false,
            "If that is not set, `true` means `precision_only`.")
        .choice(
            GRANULARITY,
            Granularity.class,
            Granularity.EXACT,
            "The form of timestamps. `connect_logical` gives Connect's own Timestamp and Time,"
                + " which stop at milliseconds.")
        .optional(
            AS_TEXT,
            ConfigDef.Type.LIST,
            "",
            "Columns that arrive as the database's own text, in each table that has them.");
  }

  static ColumnTypeOptions of(AbstractConfig config) {
    NumericMapping old =
        config.getBoolean(OLD_NUMERIC) ? NumericMapping.PRECISION_ONLY : NumericMapping.NONE;
    return new ColumnTypeOptions(
        config.getString(NUMERIC) == null
            ? old
            : OptionGroup.chosen(config, NUMERIC, NumericMapping.class),
        OptionGroup.chosen(config, GRANULARITY, Granularity.class),
        SourceOptions.items(config, AS_TEXT),
        Temporals.of(config));
  }

  public ColumnReader reader(SourceTable table, int column) {
    ColumnReader exact = table.reader(column);
    if (asText.stream().anyMatch(table.name(column)::equalsIgnoreCase)) {
      Schema schema = exact.readFunction().schema();
      if (schema.type() == Schema.Type.BYTES && schema.name() == null) {
        throw new OptionException(
            AS_TEXT, table.describeColumn(column) + " holds bytes, which may not be text");
      }
      return table.textReader(column);
    }
    ReadFunction own = exact.readFunction();
    ConnectType type = ConnectType.logicalOf(own.schema());
    ReadFunction chosen = own;
    if (type == ConnectType.DECIMAL) {
      chosen = number(own);
    } else if (type == ConnectType.MICRO_TIMESTAMP || type == ConnectType.ZONED_TIMESTAMP) {
      chosen =
          timestamp(
              own,
              type == ConnectType.MICRO_TIMESTAMP
                  && table.resultColumn(column).scale() > MICRO_DIGITS);
    } else if (type == ConnectType.MICRO_TIME && granularity != Granularity.EXACT) {
      chosen =
          new ReadFunction(
              Time.builder().optional().build(),
              stored -> connectTime((Long) own.value().apply(stored)));
    }
    return new ColumnReader(exact.name(), exact.selected(), chosen, exact.getter(), false);
  }

  private ReadFunction number(ReadFunction decimal) {
    int precision = Integer.parseInt(decimal.schema().parameters().get(ReadFunction.PRECISION));
    boolean fits = precision <= DIGITS_OF_A_LONG;
    if (!SourceTable.isWhole(decimal.schema())) {
      return numbers == NumericMapping.BEST_FIT_EAGER_DOUBLE
              || (numbers == NumericMapping.BEST_FIT && fits)
          ? ReadFunction.FLOAT64
          : decimal;
    } else if (numbers == NumericMapping.NONE || !fits) {
      return decimal;
    } else if (precision > 4) {
      return precision > 9 ? ReadFunction.INT64 : ReadFunction.INT32;
    }
    return precision > 2 ? ReadFunction.INT16 : ReadFunction.INT8;
  }

  private ReadFunction timestamp(ReadFunction own, boolean finerThanMicros) {
    ChronoUnit unit =
        granularity.name().startsWith("MICROS") ? ChronoUnit.MICROS : ChronoUnit.NANOS;
    DateTimeFormatter iso =
        DateTimeFormatter.ofPattern(
                "uuuu-MM-dd'T'HH:mm:ss.SSSSSS" + (unit == ChronoUnit.NANOS ? "SSS" : ""),
                Locale.ROOT)
            .withZone(temporals.zone());
    return switch (granularity) {
      case EXACT -> finerThanMicros ? ReadFunction.TEXT : own;
      case CONNECT_LOGICAL ->
          ofInstant(
              org.apache.kafka.connect.data.Timestamp.builder(),
              time ->
                  WireValues.timestamp(isInfinite(time) ? count(time, unit) : time.toEpochMilli()));
      case MICROS_LONG, NANOS_LONG -> ofInstant(SchemaBuilder.int64(), time -> count(time, unit));
      case MICROS_STRING, NANOS_STRING ->
          ofInstant(SchemaBuilder.string(), time -> Long.toString(count(time, unit)));
      case MICROS_ISO_DATETIME_STRING, NANOS_ISO_DATETIME_STRING ->
          ofInstant(
              SchemaBuilder.string(),
              time -> isInfinite(time) ? Scalars.TEXT.from(null).apply(time) : iso.format(time));
    };
  }

  private ReadFunction ofInstant(SchemaBuilder schema, Function<Instant, Object> form) {
    return new ReadFunction(
        schema.optional().build(),
        temporals.instant().then(time -> form.apply((Instant) time)).from(null));
  }

  private static boolean isInfinite(Instant time) {
    return time.equals(Instant.MAX) || time.equals(Instant.MIN);
  }

  /** The infinities have the same counts in every unit, as in PostgreSQL's driver. */
  private static long count(Instant time, ChronoUnit unit) {
    if (isInfinite(time)) {
      return Epochs.micros(time.equals(Instant.MAX) ? LocalDateTime.MAX : LocalDateTime.MIN);
    }
    return Duration.between(Instant.EPOCH, time).dividedBy(unit.getDuration());
  }

  private static Object connectTime(long micros) {
    if (micros < 0 || micros > TimeUnit.DAYS.toMicros(1)) {
      throw new BadRecordException("the time is outside one day");
    }
    return java.util.Date.from(Instant.EPOCH.plus(micros, ChronoUnit.MICROS));
  }
}
