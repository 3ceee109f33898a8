package io.tenon.connect.core.value;

import java.util.List;
import org.apache.kafka.connect.data.Schema;

/** Values for a map, where no schema says what a number of days or a decimal's bytes mean. */
public final class Schemaless {
  private Schemaless() {}

  /** Logical types become text that every converter can write and every sink reads back whole. */
  public static Coercion from(Schema schema) {
    if (schema.type() == Schema.Type.ARRAY) {
      Coercion element = from(schema.valueSchema());
      return list ->
          ((List<?>) list)
              .stream().map(value -> value == null ? null : element.apply(value)).toList();
    }
    return LogicalType.of(schema) == null ? value -> value : Scalars.TEXT.from(schema);
  }
}
