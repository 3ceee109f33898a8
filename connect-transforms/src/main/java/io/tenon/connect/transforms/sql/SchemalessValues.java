package io.tenon.connect.transforms.sql;

import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Schemaless;
import java.math.BigDecimal;

/** Values for a record that has no schema to say what they are. */
final class SchemalessValues {
  private SchemalessValues() {}

  /** Structs become maps, and dates and times become ISO-8601 text. */
  static Coercion from(DataType type) {
    return Schemaless.from(
        type.schema(), source -> value -> Schemaless.number(Numbers.toDecimal(value)));
  }

  /** A computed decimal in the form that a map can hold. Anything else is as it was. */
  static Object writable(Object value) {
    return value instanceof BigDecimal number ? Schemaless.number(number) : value;
  }
}
