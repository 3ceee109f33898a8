package io.tenon.connect.sql.type;

import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Schemaless;
import java.math.BigDecimal;

/** Converts values to the forms that a schemaless record can hold. */
public final class SchemalessValues {
  private SchemalessValues() {}

  /** Structs become maps, and dates and times become ISO-8601 text. */
  public static Coercion from(DataType type) {
    return Schemaless.from(
        type.schema(), source -> value -> Schemaless.number(Numbers.toDecimal(value)));
  }

  /** Converts a computed decimal to a number or to text, and leaves any other value unchanged. */
  public static Object writable(Object value) {
    return value instanceof BigDecimal number ? Schemaless.number(number) : value;
  }
}
