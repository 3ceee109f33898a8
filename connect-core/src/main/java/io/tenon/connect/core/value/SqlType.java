package io.tenon.connect.core.value;

import java.nio.ByteBuffer;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** The kind of column to create for a field. Each dialect has its own name for it. */
public enum SqlType {
  BOOLEAN,
  SMALLINT,
  INTEGER,
  BIGINT,
  REAL,
  DOUBLE,
  DECIMAL,
  TEXT,
  BYTES,
  DATE,
  TIME,
  TIME_WITH_ZONE,
  TIMESTAMP,
  TIMESTAMP_WITH_ZONE,
  INTERVAL,
  UUID,
  JSON;

  public static SqlType of(Schema schema) {
    LogicalType logical = LogicalType.of(schema);
    if (logical != null) {
      return logical.sqlType();
    }
    return switch (schema.type()) {
      case BOOLEAN -> BOOLEAN;
      case INT8, INT16 -> SMALLINT;
      case INT32 -> INTEGER;
      case INT64 -> BIGINT;
      case FLOAT32 -> REAL;
      case FLOAT64 -> DOUBLE;
      case STRING -> TEXT;
      case BYTES -> BYTES;
      case ARRAY, MAP, STRUCT -> JSON;
    };
  }

  /** With no schema, a number is DECIMAL: 10 in one record may be 10.5 in the next. */
  public static SqlType ofSample(@Nullable Object value) {
    if (value instanceof Number) {
      return DECIMAL;
    } else if (value instanceof Boolean) {
      return BOOLEAN;
    } else if (value instanceof byte[] || value instanceof ByteBuffer) {
      return BYTES;
    } else if (value instanceof java.util.Date) {
      return TIMESTAMP;
    }
    return Json.isNested(value) ? JSON : TEXT;
  }
}
