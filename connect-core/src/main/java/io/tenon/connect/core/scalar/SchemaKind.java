package io.tenon.connect.core.scalar;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.LogicalType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Date;
import java.util.Map;
import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** What a schema's values are in Java: its type, or the logical type that changes their class. */
public enum SchemaKind {
  BOOLEAN,
  INT8,
  INT16,
  INT32,
  INT64,
  FLOAT32,
  FLOAT64,
  STRING,
  BYTES,
  ARRAY,
  MAP,
  STRUCT,
  DECIMAL,
  DATE,
  TIME,
  TIMESTAMP;

  public static SchemaKind of(Schema schema) {
    SchemaKind plain = valueOf(schema.type().name());
    LogicalType logical = LogicalType.of(schema);
    if (logical == null) {
      return plain;
    }
    return switch (logical) {
      case DECIMAL -> DECIMAL.over(BYTES, plain);
      case DATE -> DATE.over(INT32, plain);
      case TIME -> TIME.over(INT32, plain);
      case TIMESTAMP -> TIMESTAMP.over(INT64, plain);
      default -> plain;
    };
  }

  /** The kind of a value that has no schema, or null if Connect has none for it. */
  public static @Nullable SchemaKind ofValue(Object value) {
    if (value instanceof BigDecimal || value instanceof BigInteger) {
      return DECIMAL;
    } else if (value instanceof Date) {
      return TIMESTAMP;
    } else if (value instanceof Map) {
      return MAP;
    } else if (value instanceof Collection) {
      return ARRAY;
    } else if (value instanceof ByteBuffer) {
      return BYTES;
    }
    Schema.Type type = ConnectSchema.schemaType(value.getClass());
    return type == null ? null : valueOf(type.name());
  }

  private SchemaKind over(SchemaKind expected, SchemaKind found) {
    if (found != expected) {
      throw new BadRecordException("a " + this + " schema must be " + expected + ", not " + found);
    }
    return this;
  }
}
