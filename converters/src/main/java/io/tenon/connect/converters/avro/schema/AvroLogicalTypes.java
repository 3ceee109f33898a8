package io.tenon.connect.converters.avro.schema;

import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.Decimals;
import io.tenon.connect.core.value.WireValues;
import java.util.Locale;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Maps Avro's logical types to Connect schemas and back. Types that Connect lacks, such as
 * microsecond timestamps, use Debezium's schema names.
 */
final class AvroLogicalTypes {
  private AvroLogicalTypes() {}

  static @Nullable String nameOf(Schema schema) {
    return switch (ConnectType.javaTypeOf(schema)) {
      case DECIMAL -> "decimal";
      case DATE -> "date";
      case TIME -> "time-millis";
      case TIMESTAMP -> "timestamp-millis";
      case INT64 -> WireValues.parameter(schema, ConnectType.AVRO_TYPE);
      default -> null;
    };
  }

  /**
   * Returns null if the schema has no logical type, or if its logical type is read as the plain
   * type.
   */
  static @Nullable SchemaBuilder toConnect(org.apache.avro.Schema avro) {
    String name =
        String.valueOf(avro.getProp(SchemaProperties.LOGICAL_TYPE)).toLowerCase(Locale.ROOT);
    return switch (name + " " + avro.getType()) {
      case "decimal BYTES", "decimal FIXED" -> decimal(avro);
      case "date INT" -> org.apache.kafka.connect.data.Date.builder();
      case "time-millis INT" -> org.apache.kafka.connect.data.Time.builder();
      case "timestamp-millis LONG" -> org.apache.kafka.connect.data.Timestamp.builder();
      case "time-micros LONG" -> debeziumType(ConnectType.MICRO_TIME, name);
      case "local-timestamp-millis LONG" -> debeziumType(ConnectType.MILLI_TIMESTAMP, name);
      case "timestamp-micros LONG", "local-timestamp-micros LONG" ->
          debeziumType(ConnectType.MICRO_TIMESTAMP, name);
      case "timestamp-nanos LONG", "local-timestamp-nanos LONG" ->
          debeziumType(ConnectType.NANO_TIMESTAMP, name);
      default -> null;
    };
  }

  private static SchemaBuilder decimal(org.apache.avro.Schema avro) {
    SchemaBuilder decimal =
        Decimal.builder(avro.getObjectProp("scale") instanceof Integer scale ? scale : 0);
    return avro.getObjectProp("precision") instanceof Integer precision
            && precision != SchemaProperties.DEFAULT_PRECISION
        ? decimal.parameter(Decimals.PRECISION, precision.toString())
        : decimal;
  }

  private static SchemaBuilder debeziumType(ConnectType type, String avroName) {
    return SchemaBuilder.int64().name(type.schemaName()).parameter(ConnectType.AVRO_TYPE, avroName);
  }
}
