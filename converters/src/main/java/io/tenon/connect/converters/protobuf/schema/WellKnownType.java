package io.tenon.connect.converters.protobuf.schema;

import static java.util.stream.Collectors.joining;

import com.google.protobuf.Descriptors.Descriptor;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.Decimals;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.core.value.WireValues;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoField;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * The messages that stand for one value in Connect. Each type converts between that value and the
 * values of its fields, which are in the order of their numbers.
 */
@SuppressWarnings("JavaUtilDate") // Connect's own logical types use it.
public enum WellKnownType {
  TIMESTAMP("google.protobuf.Timestamp", "google/protobuf/timestamp.proto", "int64 int32") {
    @Override
    SchemaBuilder schema(Map<String, String> params, ProtobufOptions options) {
      return isMillis(ConnectType.TIMESTAMP, params, options)
          ? org.apache.kafka.connect.data.Timestamp.builder()
          : SchemaBuilder.string().name(ConnectType.ZONED_TIMESTAMP.schemaName());
    }

    @Override
    public Function<Object[], Object> reader(Schema schema, ProtobufOptions options) {
      Function<Object[], Instant> instant =
          parts ->
              Instant.ofEpochSecond(
                  inYears((Long) parts[0]), within((Integer) parts[1], 0, MAX_NANOS));
      return schema.type() == Schema.Type.STRING
          ? instant.andThen(Instant::toString)
          : instant.andThen(
              time ->
                  WireValues.timestamp(
                      millis(time.toEpochMilli(), time.get(ChronoField.NANO_OF_SECOND), options)));
    }

    @Override
    public Function<Object, Object[]> writer(Schema schema, Temporals temporals) {
      Coercion instant = temporals.instant().from(schema);
      return value -> {
        Instant time = (Instant) instant.apply(value);
        return new Object[] {inYears(time.getEpochSecond()), time.getNano()};
      };
    }
  },

  DURATION("google.protobuf.Duration", "google/protobuf/duration.proto", "int64 int32") {
    @Override
    SchemaBuilder schema(Map<String, String> params, ProtobufOptions options) {
      return SchemaBuilder.string().name(ConnectType.INTERVAL.schemaName());
    }

    @Override
    public Function<Object[], Object> reader(Schema schema, ProtobufOptions options) {
      return parts ->
          Duration.ofSeconds(
                  within((Long) parts[0], -MAX_DURATION, MAX_DURATION),
                  within((Integer) parts[1], -MAX_NANOS, MAX_NANOS))
              .toString();
    }

    @Override
    public Function<Object, Object[]> writer(Schema schema, Temporals temporals) {
      return value -> {
        Duration duration = parseDuration((String) value);
        within(duration.toSeconds(), -MAX_DURATION, MAX_DURATION);
        int sign = duration.isNegative() ? -1 : 1;
        return new Object[] {
          sign * duration.abs().toSeconds(), sign * duration.abs().toNanosPart()
        };
      };
    }
  },

  DATE("google.type.Date", "google/type/date.proto", "int32 int32 int32") {
    @Override
    SchemaBuilder schema(Map<String, String> params, ProtobufOptions options) {
      return org.apache.kafka.connect.data.Date.builder();
    }

    @Override
    public Function<Object[], Object> reader(Schema schema, ProtobufOptions options) {
      return parts -> {
        try {
          int year = (int) within((Integer) parts[0], 1, MAX_YEAR);
          return WireValues.date(
              (int) LocalDate.of(year, (Integer) parts[1], (Integer) parts[2]).toEpochDay());
        } catch (DateTimeException e) {
          throw new BadRecordException("the date is not a whole and valid one");
        }
      };
    }

    @Override
    public Function<Object, Object[]> writer(Schema schema, Temporals temporals) {
      return value -> {
        LocalDate date = LocalDate.ofEpochDay(WireValues.days(value));
        return new Object[] {
          (int) within(date.getYear(), 1, MAX_YEAR), date.getMonthValue(), date.getDayOfMonth()
        };
      };
    }
  },

  TIME_OF_DAY("google.type.TimeOfDay", "google/type/timeofday.proto", "int32 int32 int32 int32") {
    @Override
    SchemaBuilder schema(Map<String, String> params, ProtobufOptions options) {
      if (isMillis(ConnectType.TIME, params, options)) {
        return org.apache.kafka.connect.data.Time.builder();
      }
      return options.direction() == ProtobufOptions.Direction.WRITING
          ? SchemaBuilder.string()
          : SchemaBuilder.int64().name(ConnectType.NANO_TIME.schemaName());
    }

    @Override
    public Function<Object[], Object> reader(Schema schema, ProtobufOptions options) {
      Function<Object[], Duration> time =
          parts ->
              inDay(
                  Duration.ofHours((Integer) parts[0])
                      .plusMinutes(within((Integer) parts[1], 0, 59))
                      .plusSeconds(within((Integer) parts[2], 0, 60))
                      .plusNanos(within((Integer) parts[3], 0, MAX_NANOS)));
      return schema.type() == Schema.Type.INT64
          ? time.andThen(Duration::toNanos)
          : time.andThen(
              since -> WireValues.time(millis(since.toMillis(), since.toNanosPart(), options)));
    }

    @Override
    public Function<Object, Object[]> writer(Schema schema, Temporals temporals) {
      Coercion timeOfDay = temporals.time().from(schema);
      return value -> {
        Duration time = inDay((Duration) timeOfDay.apply(value));
        return new Object[] {
          (int) time.toHours(), time.toMinutesPart(), time.toSecondsPart(), time.toNanosPart()
        };
      };
    }
  },

  /** If the field states no scale, each value has its own, as in Debezium's variable decimal. */
  DECIMAL("confluent.type.Decimal", ProtoFiles.DECIMAL_FILE, "bytes uint32 int32") {
    @Override
    SchemaBuilder schema(Map<String, String> params, ProtobufOptions options) {
      String scale = params.get(MetaParams.SCALE);
      if (scale == null && options.direction() == ProtobufOptions.Direction.WRITING) {
        return SchemaBuilder.string();
      } else if (scale == null) {
        return SchemaBuilder.struct()
            .name(ConnectType.VARIABLE_DECIMAL.schemaName())
            .field("scale", Schema.INT32_SCHEMA)
            .field("value", Schema.BYTES_SCHEMA);
      }
      SchemaBuilder decimal = Decimal.builder(0).parameter(Decimal.SCALE_FIELD, scale);
      String precision = params.get(MetaParams.PRECISION);
      return precision == null ? decimal : decimal.parameter(Decimals.PRECISION, precision);
    }

    @Override
    public Function<Object[], Object> reader(Schema schema, ProtobufOptions options) {
      Function<Object[], BigDecimal> number =
          parts ->
              WireValues.decimal(
                  ((byte[]) parts[0]).length == 0 ? new byte[1] : (byte[]) parts[0],
                  (Integer) parts[2]);
      return schema.type() == Schema.Type.BYTES
          ? number.andThen(WireValues.exactDecimal(schema)::apply)
          : number.andThen(
              value ->
                  new Struct(schema)
                      .put("scale", value.scale())
                      .put("value", value.unscaledValue().toByteArray()));
    }

    @Override
    public Function<Object, Object[]> writer(Schema schema, Temporals temporals) {
      return value -> {
        BigDecimal number = Numbers.toDecimal(value);
        return new Object[] {
          number.unscaledValue().toByteArray(), (long) number.precision(), number.scale()
        };
      };
    }
  };

  private static final long MAX_NANOS = 999_999_999;
  private static final long MAX_YEAR = 9999;
  private static final long FIRST_SECOND = -62_135_596_800L;
  private static final long LAST_SECOND = 253_402_300_799L;
  private static final long MAX_DURATION = 315_576_000_000L;

  final String fullName;
  final String file;
  private final String fieldTypes;

  WellKnownType(String fullName, String file, String fieldTypes) {
    this.fullName = fullName;
    this.file = file;
    this.fieldTypes = fieldTypes;
  }

  /** Returns null for any other message, even one of the same name with other fields. */
  public static @Nullable WellKnownType of(Descriptor message) {
    WellKnownType type = named(message.getFullName());
    return type != null && type.fieldTypes.equals(fieldTypesOf(message)) ? type : null;
  }

  static @Nullable WellKnownType named(@Nullable String fullName) {
    return Stream.of(values())
        .filter(type -> type.fullName.equals(fullName))
        .findFirst()
        .orElse(null);
  }

  abstract SchemaBuilder schema(Map<String, String> params, ProtobufOptions options);

  public abstract Function<Object[], Object> reader(Schema schema, ProtobufOptions options);

  public abstract Function<Object, Object[]> writer(Schema schema, Temporals temporals);

  private static String fieldTypesOf(Descriptor message) {
    return message.getFields().stream()
        .map(
            field ->
                field.isRepeated()
                        || field.hasPresence()
                        || field.getNumber() != field.getIndex() + 1
                        || !MetaParams.of(field).isEmpty()
                    ? "other"
                    : ScalarMapping.nameOf(field.getType()))
        .collect(joining(" "));
  }

  /** A field that was written from one of Connect's own types is read as that type. */
  private static boolean isMillis(
      ConnectType type, Map<String, String> params, ProtobufOptions options) {
    return options.millis()
        || (options.direction() != ProtobufOptions.Direction.READING_COLUMNS
            && type.schemaName().equals(params.get(MetaParams.NAME)));
  }

  private static long millis(long millis, int nanos, ProtobufOptions options) {
    if (nanos % 1_000_000 != 0 && !options.millis()) {
      throw new BadRecordException(
          "the schema says that the field holds milliseconds, and the time has more digits");
    }
    return millis;
  }

  private static long inYears(long epochSecond) {
    if (epochSecond < FIRST_SECOND || epochSecond > LAST_SECOND) {
      throw new BadRecordException("a Protobuf timestamp must lie in the years 1 to 9999");
    }
    return epochSecond;
  }

  private static Duration inDay(Duration time) {
    if (time.isNegative() || time.compareTo(Duration.ofDays(1)) > 0) {
      throw new BadRecordException("the time is outside one day");
    }
    return time;
  }

  private static long within(long part, long least, long most) {
    if (part < least || part > most) {
      throw new BadRecordException(
          "a part of the date or time is outside " + least + " to " + most);
    }
    return part;
  }

  /**
   * Takes ISO-8601, also with Debezium's zero years and months, and the seconds with an {@code s}
   * of Protobuf's JSON.
   */
  private static Duration parseDuration(String text) {
    try {
      return Duration.parse(
          text.matches("-?[\\d.]+s") ? "PT" + text : text.replaceFirst("^P0Y0M", "P"));
    } catch (DateTimeException | ArithmeticException e) {
      throw new BadRecordException("expected a duration such as PT1H30M or 5400s");
    }
  }
}
