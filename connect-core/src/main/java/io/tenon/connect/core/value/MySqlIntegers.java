package io.tenon.connect.core.value;

import java.math.BigDecimal;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Restores the integers that Debezium changes as it reads them from MySQL. It sends the year 0 of
 * the binlog as 1900, and by default sends the upper half of a {@code BIGINT UNSIGNED} as negative
 * numbers. Only the source's type, if Debezium propagates it, tells those from signed numbers.
 */
public final class MySqlIntegers {
  /** How many digits the largest unsigned number of 64 bits has. */
  public static final int UNSIGNED_DIGITS = 20;

  /** The year that stands for the year 0. No YEAR column holds it. */
  public static final int YEAR_ZERO = 1900;

  private static final String SOURCE_TYPE = "__debezium.source.column.type";
  private static final Pattern UNSIGNED_LONG =
      Pattern.compile("(?i)(BIGINT|INT8) UNSIGNED( ZEROFILL)?");

  private MySqlIntegers() {}

  /** Whether the schema is that of a {@code BIGINT UNSIGNED} in the source. */
  public static boolean isUnsignedLong(@Nullable Schema schema) {
    String type = schema == null ? null : WireValues.parameter(schema, SOURCE_TYPE);
    return type != null && UNSIGNED_LONG.matcher(type).matches();
  }

  /** Whether the schema's longs stand for unsigned numbers. */
  public static boolean wraps(@Nullable Schema schema) {
    return schema != null && schema.type() == Schema.Type.INT64 && isUnsignedLong(schema);
  }

  /** Returns a decimal's schema in place of one that {@link #wraps}, and any other as it is. */
  public static Schema unwrapped(Schema schema) {
    if (!wraps(schema)) {
      return schema;
    }
    SchemaBuilder decimal =
        Decimal.builder(0)
            .parameters(schema.parameters())
            .parameter(Decimals.PRECISION, Integer.toString(UNSIGNED_DIGITS));
    if (schema.isOptional()) {
      decimal.optional();
    }
    if (schema.defaultValue() instanceof Long fallback) {
      decimal.defaultValue(unsigned(fallback));
    }
    return decimal.build();
  }

  /** Whether a value must be restored to mean the same in a schema of the same Connect type. */
  public static boolean differ(Schema source, Schema target) {
    return (wraps(source) && !wraps(target)) || (isYear(source) && !isYear(target));
  }

  private static boolean isYear(Schema schema) {
    return ConnectType.YEAR.schemaName().equals(schema.name());
  }

  /** Returns a coercion that restores a value of the schema, and then applies {@code next}. */
  static Coercion restoring(@Nullable Schema schema, Coercion next) {
    if (schema == null) {
      return next;
    } else if (wraps(schema)) {
      return value -> next.apply(value instanceof Long bits && bits < 0 ? unsigned(bits) : value);
    }
    return isYear(schema)
        ? value ->
            next.apply(value instanceof Number year && year.longValue() == YEAR_ZERO ? 0 : value)
        : next;
  }

  private static BigDecimal unsigned(long bits) {
    return new BigDecimal(Long.toUnsignedString(bits));
  }
}
