package io.tenon.connect.converters.data;

import io.tenon.connect.core.failure.BadRecordException;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** What becomes of a null where the schema has a default. */
public enum NullHandling {
  KEEP,
  REPLACE;

  /** What stands for null under a schema. Throws if that is null and the schema forbids it. */
  public @Nullable Object valueForNull(Schema schema) {
    Object value = this == REPLACE ? schema.defaultValue() : null;
    if (value == null && !schema.isOptional()) {
      throw new BadRecordException("the value is null, and its schema is not optional");
    }
    return value;
  }
}
