package io.tenon.connect.core.value;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.BitSet;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** The logical types of Connect and Debezium, and the plain Java value that each stands for. */
public enum LogicalType {
  DECIMAL(Decimal.LOGICAL_NAME, SqlType.DECIMAL),
  DATE("org.apache.kafka.connect.data.Date", SqlType.DATE),
  TIME("org.apache.kafka.connect.data.Time", SqlType.TIME),
  TIMESTAMP("org.apache.kafka.connect.data.Timestamp", SqlType.TIMESTAMP),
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
  INTERVAL("io.debezium.time.Interval", SqlType.INTERVAL),
  VARIABLE_DECIMAL("io.debezium.data.VariableScaleDecimal", SqlType.DECIMAL),
  BITS("io.debezium.data.Bits", SqlType.BYTES),
  UUID("io.debezium.data.Uuid", SqlType.UUID),
  JSON("io.debezium.data.Json", SqlType.JSON);

  /**
   * The parameter that holds Avro's logical type where Connect has none like it. Debezium's
   * timestamps have no zone, and this tells Avro's instants, which take their names, from them.
   */
  public static final String AVRO_TYPE = "io.tenon.connect.avro.logicalType";

  private static final Map<String, LogicalType> BY_NAME =
      Stream.of(values())
          .collect(
              Collectors.toMap(LogicalType::schemaName, type -> type, (plain, instant) -> plain));

  private final String schemaName;
  private final SqlType sqlType;

  LogicalType(String schemaName, SqlType sqlType) {
    this.schemaName = schemaName;
    this.sqlType = sqlType;
  }

  public static @Nullable LogicalType of(@Nullable Schema schema) {
    if (schema == null || schema.name() == null) {
      return null;
    }
    LogicalType type = BY_NAME.get(schema.name());
    if ((type == MICRO_TIMESTAMP || type == NANO_TIMESTAMP)
        && schema.parameters() != null
        && schema.parameters().getOrDefault(AVRO_TYPE, "").startsWith("timestamp")) {
      return type == MICRO_TIMESTAMP ? MICRO_INSTANT : NANO_INSTANT;
    }
    return type;
  }

  /** Plans {@code next} to be applied to what a value of this schema stands for. */
  static Coercion decoding(@Nullable Schema schema, Coercion next) {
    LogicalType type = of(schema);
    if (schema == null || type == null) {
      return next;
    }
    Coercion decoder = type.decoder(schema);
    return value -> next.apply(decoder.apply(value));
  }

  public String schemaName() {
    return schemaName;
  }

  SqlType sqlType() {
    return sqlType;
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
      // These three have no zone, though their text ends with Z.
      case ISO_DATE, ISO_TIME, ISO_TIMESTAMP -> value -> value.toString().replace("Z", "");
      case MICRO_DURATION -> value -> Duration.of(Numbers.toLong(value), ChronoUnit.MICROS);
      case VARIABLE_DECIMAL -> Numbers::toDecimal;
      case BITS -> value -> bits(Scalars.toBytes(value), schema);
      case DECIMAL, ZONED_TIME, ZONED_TIMESTAMP, INTERVAL, UUID, JSON -> value -> value;
    };
  }

  private static long millis(Object value) {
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
