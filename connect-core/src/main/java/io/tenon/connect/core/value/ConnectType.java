package io.tenon.connect.core.value;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.BitSet;
import java.util.Collection;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The type of a Connect schema: one of Connect's plain types, or a logical type of Connect or of
 * Debezium. This enum is the only classifier of schemas. {@link SqlType} and the SQL language's
 * types are derived from it.
 *
 * <p>A new logical type needs a constant here and a case in {@link #decoder}. Every coercion then
 * reads it, and every dialect can create a column for it.
 */
public enum ConnectType {
  BOOLEAN(null, SqlType.BOOLEAN),
  INT8(null, SqlType.SMALLINT),
  INT16(null, SqlType.SMALLINT),
  INT32(null, SqlType.INTEGER),
  INT64(null, SqlType.BIGINT),
  FLOAT32(null, SqlType.REAL),
  FLOAT64(null, SqlType.DOUBLE),
  STRING(null, SqlType.TEXT),
  BYTES(null, SqlType.BYTES),
  ARRAY(null, SqlType.JSON),
  MAP(null, SqlType.JSON),
  STRUCT(null, SqlType.JSON),

  // Connect's logical types. Their values are BigDecimal or java.util.Date.
  DECIMAL(Decimal.LOGICAL_NAME, SqlType.DECIMAL),
  DATE("org.apache.kafka.connect.data.Date", SqlType.DATE),
  TIME("org.apache.kafka.connect.data.Time", SqlType.TIME),
  TIMESTAMP("org.apache.kafka.connect.data.Timestamp", SqlType.TIMESTAMP),

  // Debezium's logical types. Their values have the Java class of the underlying plain type.
  EPOCH_DAYS("io.debezium.time.Date", SqlType.DATE),
  MILLI_TIME("io.debezium.time.Time", SqlType.TIME),
  MICRO_TIME("io.debezium.time.MicroTime", SqlType.TIME),
  NANO_TIME("io.debezium.time.NanoTime", SqlType.TIME),
  MILLI_TIMESTAMP("io.debezium.time.Timestamp", SqlType.TIMESTAMP),
  MICRO_TIMESTAMP("io.debezium.time.MicroTimestamp", SqlType.TIMESTAMP),
  NANO_TIMESTAMP("io.debezium.time.NanoTimestamp", SqlType.TIMESTAMP),
  MICRO_INSTANT("io.debezium.time.MicroTimestamp", SqlType.TIMESTAMP_WITH_ZONE),
  NANO_INSTANT("io.debezium.time.NanoTimestamp", SqlType.TIMESTAMP_WITH_ZONE),
  ZONED_TIME("io.debezium.time.ZonedTime", SqlType.TIME_WITH_ZONE),
  ZONED_TIMESTAMP("io.debezium.time.ZonedTimestamp", SqlType.TIMESTAMP_WITH_ZONE),
  ISO_DATE("io.debezium.time.IsoDate", SqlType.DATE),
  ISO_TIME("io.debezium.time.IsoTime", SqlType.TIME),
  ISO_TIMESTAMP("io.debezium.time.IsoTimestamp", SqlType.TIMESTAMP),
  MICRO_DURATION("io.debezium.time.MicroDuration", SqlType.INTERVAL),
  NANO_DURATION("io.debezium.time.NanoDuration", SqlType.INTERVAL),
  INTERVAL("io.debezium.time.Interval", SqlType.INTERVAL),
  VARIABLE_DECIMAL("io.debezium.data.VariableScaleDecimal", SqlType.DECIMAL),
  BITS("io.debezium.data.Bits", SqlType.BYTES),
  UUID("io.debezium.data.Uuid", SqlType.UUID),
  JSON("io.debezium.data.Json", SqlType.JSON),

  // Debezium's self-describing types, which must come last. Their values need no decoding, so a
  // coercion reads them by their content, with or without a schema. The name only lets a dialect
  // create a better column than the portable one that is given here.
  YEAR("io.debezium.time.Year", SqlType.INTEGER),
  ENUM("io.debezium.data.Enum", SqlType.TEXT),
  ENUM_SET("io.debezium.data.EnumSet", SqlType.TEXT),
  LTREE("io.debezium.data.Ltree", SqlType.TEXT),
  XML("io.debezium.data.Xml", SqlType.TEXT),
  TSVECTOR("io.debezium.data.Tsvector", SqlType.TEXT),
  GEOMETRY("io.debezium.data.geometry.Geometry", SqlType.TEXT),
  GEOGRAPHY("io.debezium.data.geometry.Geography", SqlType.TEXT),
  POINT("io.debezium.data.geometry.Point", SqlType.TEXT),
  CIRCLE("io.debezium.data.geometry.Circle", SqlType.JSON),
  LINE("io.debezium.data.geometry.Line", SqlType.JSON),
  FLOAT_VECTOR("io.debezium.data.FloatVector", SqlType.JSON),
  DOUBLE_VECTOR("io.debezium.data.DoubleVector", SqlType.JSON),
  SPARSE_VECTOR("io.debezium.data.SparseDoubleVector", SqlType.JSON);

  /**
   * The schema parameter that holds an Avro logical type for which Connect has no equivalent.
   * Avro's instants use the schema names of Debezium's timestamps, which have no zone, so only this
   * parameter tells {@link #MICRO_INSTANT} from {@link #MICRO_TIMESTAMP}.
   */
  public static final String AVRO_TYPE = "io.tenon.connect.avro.logicalType";

  /**
   * The schema parameter which says that an {@link #ISO_TIME} or {@link #ISO_TIMESTAMP} stands for
   * Connect's own type, with more digits. Such a timestamp is an instant, as Connect's is.
   */
  public static final String IN_UTC = "io.tenon.connect.time.utc";

  private static final Map<String, ConnectType> BY_NAME =
      Stream.of(values())
          .filter(type -> type.schemaName != null)
          .collect(
              Collectors.toMap(
                  ConnectType::schemaName, type -> type, (timestamp, instant) -> timestamp));

  private final @Nullable String schemaName;
  private final SqlType sqlType;

  ConnectType(@Nullable String schemaName, SqlType sqlType) {
    this.schemaName = schemaName;
    this.sqlType = sqlType;
  }

  /** Returns the type that the schema's name gives, or else its plain type. */
  public static ConnectType of(Schema schema) {
    ConnectType logical = named(schema);
    return logical == null ? plain(schema.type()) : logical;
  }

  /**
   * Returns the logical type by which the schema's values are decoded. Returns null for a plain
   * type, for a self-describing one such as {@link #GEOMETRY}, and if there is no schema.
   */
  public static @Nullable ConnectType logicalOf(@Nullable Schema schema) {
    ConnectType type = named(schema);
    return type == null || type.compareTo(YEAR) >= 0 ? null : type;
  }

  /** Returns whether the schema is Debezium's Geometry, Geography or Point. */
  public static boolean isGeometry(@Nullable Schema schema) {
    ConnectType type = named(schema);
    return type == GEOMETRY || type == GEOGRAPHY || type == POINT;
  }

  private static @Nullable ConnectType named(@Nullable Schema schema) {
    if (schema == null || schema.name() == null) {
      return null;
    }
    ConnectType type = BY_NAME.get(schema.name());
    if ((type == MICRO_TIMESTAMP || type == NANO_TIMESTAMP)
        && schema.parameters() != null
        && schema.parameters().getOrDefault(AVRO_TYPE, "").startsWith("timestamp")) {
      return type == MICRO_TIMESTAMP ? MICRO_INSTANT : NANO_INSTANT;
    }
    return type;
  }

  /**
   * Returns the type that decides the Java class of the schema's values, which is what a converter
   * needs. That is a plain type or one of Connect's own logical types, and never one of Debezium's.
   */
  public static ConnectType javaTypeOf(Schema schema) {
    ConnectType type = of(schema);
    ConnectType plain = plain(schema.type());
    return switch (type) {
      case DECIMAL -> type.requirePlain(BYTES, plain);
      case DATE, TIME -> type.requirePlain(INT32, plain);
      case TIMESTAMP -> type.requirePlain(INT64, plain);
      default -> plain;
    };
  }

  /** Returns the type of a schemaless value, or null if Connect has no type for its class. */
  public static @Nullable ConnectType ofValue(Object value) {
    if (value instanceof BigDecimal || value instanceof BigInteger) {
      return DECIMAL;
    } else if (value instanceof java.util.Date) {
      return TIMESTAMP;
    } else if (value instanceof Map) {
      return MAP;
    } else if (value instanceof Collection) {
      return ARRAY;
    } else if (value instanceof ByteBuffer) {
      return BYTES;
    }
    Schema.Type type = ConnectSchema.schemaType(value.getClass());
    return type == null ? null : plain(type);
  }

  /** Returns the schema name of a logical type. A plain type has none. */
  public String schemaName() {
    return requireNonNull(schemaName);
  }

  /** Returns the type of the column that a sink creates for a field of this type. */
  public SqlType sqlType() {
    return sqlType;
  }

  /**
   * Returns a coercion that decodes a value of the schema's logical type, such as a count of days
   * to a {@code LocalDate}, and then applies {@code next}.
   */
  static Coercion decoding(@Nullable Schema schema, Coercion next) {
    ConnectType type = logicalOf(schema);
    if (schema == null || type == null) {
      return MySqlIntegers.restoring(schema, next);
    }
    Coercion decoder = type.decoder(schema);
    return value -> next.apply(decoder.apply(value));
  }

  private static ConnectType plain(Schema.Type type) {
    return switch (type) {
      case BOOLEAN -> BOOLEAN;
      case INT8 -> INT8;
      case INT16 -> INT16;
      case INT32 -> INT32;
      case INT64 -> INT64;
      case FLOAT32 -> FLOAT32;
      case FLOAT64 -> FLOAT64;
      case STRING -> STRING;
      case BYTES -> BYTES;
      case ARRAY -> ARRAY;
      case MAP -> MAP;
      case STRUCT -> STRUCT;
    };
  }

  private ConnectType requirePlain(ConnectType expected, ConnectType found) {
    if (found != expected) {
      throw new BadRecordException("a " + this + " schema must be " + expected + ", not " + found);
    }
    return this;
  }

  private Coercion decoder(Schema schema) {
    return switch (this) {
      case DATE -> value -> Epochs.date(Math.floorDiv(millis(value), 86_400_000L));
      case TIME -> value -> Epochs.timeOfDay(millis(value), ChronoUnit.MILLIS);
      case TIMESTAMP -> value -> Epochs.instant(millis(value), ChronoUnit.MILLIS);
      case EPOCH_DAYS -> value -> Epochs.date(Numbers.toLong(value));
      case MILLI_TIME -> value -> Epochs.timeOfDay(Numbers.toLong(value), ChronoUnit.MILLIS);
      case MICRO_TIME -> value -> Epochs.timeOfDay(Numbers.toLong(value), ChronoUnit.MICROS);
      case NANO_TIME -> value -> Epochs.timeOfDay(Numbers.toLong(value), ChronoUnit.NANOS);
      case MILLI_TIMESTAMP -> value -> Epochs.wallClock(Numbers.toLong(value), ChronoUnit.MILLIS);
      case MICRO_TIMESTAMP -> value -> Epochs.wallClock(Numbers.toLong(value), ChronoUnit.MICROS);
      case NANO_TIMESTAMP -> value -> Epochs.wallClock(Numbers.toLong(value), ChronoUnit.NANOS);
      case MICRO_INSTANT -> value -> Epochs.instant(Numbers.toLong(value), ChronoUnit.MICROS);
      case NANO_INSTANT -> value -> Epochs.instant(Numbers.toLong(value), ChronoUnit.NANOS);
      // These three have no zone, though their text ends with Z, unless a parameter says so.
      case ISO_DATE, ISO_TIME, ISO_TIMESTAMP ->
          WireValues.parameter(schema, IN_UTC) == null
              ? value -> Epochs.namingInfinity(value.toString()).replace("Z", "")
              : value -> value;
      case MICRO_DURATION -> value -> Duration.of(Numbers.toLong(value), ChronoUnit.MICROS);
      case NANO_DURATION -> value -> Duration.ofNanos(Numbers.toLong(value));
      case VARIABLE_DECIMAL -> Numbers::toDecimal;
      case BITS -> value -> bits(Scalars.toBytes(value), schema);
      default -> value -> value;
    };
  }

  static long millis(Object value) {
    return value instanceof java.util.Date date ? Epochs.millis(date) : Numbers.toLong(value);
  }

  /** Debezium packs a bit string as a little-endian number, and gives its length if it is fixed. */
  private static String bits(byte[] packed, Schema schema) {
    BitSet bits = BitSet.valueOf(packed);
    String declared = schema.parameters() == null ? null : schema.parameters().get("length");
    long length = declared == null ? Integer.MAX_VALUE : Numbers.toLong(declared);
    int digits = (int) Math.max(bits.length(), length > 65_536 ? 0 : length);
    StringBuilder text = new StringBuilder(digits);
    for (int i = digits - 1; i >= 0; i--) {
      text.append(bits.get(i) ? '1' : '0');
    }
    return text.toString();
  }
}
