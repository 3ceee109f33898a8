package io.tenon.connect.jdbc.dialect;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.Epochs;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.core.value.ValueType;
import io.tenon.connect.core.value.WireValues;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;

/**
 * A column's Connect schema, and the coercion of a stored value or its text to that schema. Times
 * use Debezium's logical types, which keep microseconds. Connect's own keep only milliseconds.
 */
public record ReadFunction(Schema schema, Coercion value) {
  public static final String PRECISION = "connect.decimal.precision";

  public static final ReadFunction BOOLEAN = of(SchemaBuilder.bool(), Scalars.BOOLEAN);
  public static final ReadFunction INT8 =
      of(
          SchemaBuilder.int8(),
          Numbers.integer(Byte.MIN_VALUE, Byte.MAX_VALUE).then(n -> ((Long) n).byteValue()));
  public static final ReadFunction INT16 =
      of(
          SchemaBuilder.int16(),
          Numbers.integer(Short.MIN_VALUE, Short.MAX_VALUE).then(n -> ((Long) n).shortValue()));
  public static final ReadFunction INT32 =
      of(
          SchemaBuilder.int32(),
          Numbers.integer(Integer.MIN_VALUE, Integer.MAX_VALUE).then(n -> ((Long) n).intValue()));
  public static final ReadFunction INT64 =
      of(SchemaBuilder.int64(), Numbers.integer(Long.MIN_VALUE, Long.MAX_VALUE));
  public static final ReadFunction FLOAT32 = of(SchemaBuilder.float32(), Numbers.FLOAT32);
  public static final ReadFunction FLOAT64 = of(SchemaBuilder.float64(), Numbers.FLOAT64);
  public static final ReadFunction BYTES = of(SchemaBuilder.bytes(), Scalars.BYTES);
  public static final ReadFunction TEXT = of(SchemaBuilder.string(), Scalars.TEXT);
  public static final ReadFunction UUID =
      of(named(SchemaBuilder.string(), ConnectType.UUID), Scalars.TEXT);
  public static final ReadFunction JSON =
      of(named(SchemaBuilder.string(), ConnectType.JSON), Scalars.TEXT);

  /**
   * Connect's Decimal has a fixed scale. A column with no declared scale must be read as {@link
   * #TEXT} to stay exact.
   */
  public static ReadFunction decimal(int precision, int scale) {
    return of(
        Decimal.builder(scale).parameter(PRECISION, Integer.toString(precision)),
        source -> value -> Numbers.toDecimal(value).setScale(scale, RoundingMode.UNNECESSARY));
  }

  public static ReadFunction date(Temporals temporals) {
    return of(
        org.apache.kafka.connect.data.Date.builder(),
        temporals.date().then(ReadFunction::connectDate));
  }

  public static ReadFunction time(Temporals temporals) {
    return of(
        named(SchemaBuilder.int64(), ConnectType.MICRO_TIME),
        temporals.time().then(time -> ((Duration) time).toNanos() / 1000));
  }

  public static ReadFunction timestamp(Temporals temporals) {
    return of(
        named(SchemaBuilder.int64(), ConnectType.MICRO_TIMESTAMP),
        temporals.timestamp().then(value -> Epochs.micros((LocalDateTime) value)));
  }

  public static ReadFunction instant(Temporals temporals) {
    return of(
        named(SchemaBuilder.string(), ConnectType.ZONED_TIMESTAMP),
        temporals.instant().then(Scalars.TEXT.from(null)));
  }

  /**
   * A stored value does not fit its schema. That is a misconfiguration and not a bad record,
   * because the record that was joined to the value is not at fault.
   */
  public static MisconfigurationException unreadable(
      String column, String table, RuntimeException cause) {
    return new MisconfigurationException(
        "column "
            + column
            + " of "
            + table
            + " holds a value that its Connect type cannot: "
            + cause.getMessage()
            + ". If the column was altered, restart the connector; otherwise use a query that casts"
            + " it to text",
        cause);
  }

  private static Object connectDate(Object value) {
    return WireValues.date(Epochs.days((LocalDate) value));
  }

  private static SchemaBuilder named(SchemaBuilder schema, ConnectType type) {
    return schema.name(type.schemaName()).version(1);
  }

  private static ReadFunction of(SchemaBuilder schema, ValueType type) {
    return new ReadFunction(schema.optional().build(), type.from(null));
  }
}
