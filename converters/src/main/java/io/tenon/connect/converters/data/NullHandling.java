package io.tenon.connect.converters.data;

import io.tenon.connect.core.failure.BadRecordException;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Whether a null is kept or is replaced by its schema's default. */
public enum NullHandling {
  KEEP,
  REPLACE;

  /**
   * Returns the value to use for a null. Throws if the result is null and the schema is required.
   */
  public @Nullable Object valueForNull(Schema schema) {
    Object value = this == REPLACE ? schema.defaultValue() : null;
    if (value == null && !schema.isOptional()) {
      throw new BadRecordException("the value is null, and its schema is not optional");
    }
    return value;
  }
}
