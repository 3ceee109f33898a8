package io.tenon.connect.core.value;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The type of a database column that a sink creates. Each dialect has its own name for each type.
 *
 * <p>This enum describes columns, and does not classify schemas. Many {@link ConnectType}s share
 * one column type, so a new logical type needs no change to any dialect.
 */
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

  /**
   * Returns the column type for a schemaless value. Every number gives DECIMAL, because 10 in one
   * record may be 10.5 in the next.
   */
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
