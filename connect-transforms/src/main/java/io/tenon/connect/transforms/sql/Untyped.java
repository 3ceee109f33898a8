package io.tenon.connect.transforms.sql;

import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.Schemaless;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Values for a record that has no schema to say what they are. */
final class Untyped {
  private Untyped() {}

  /** Structs become maps, and dates and times become ISO-8601 text. */
  static Coercion from(Type type) {
    Schema schema = type.schema();
    if (schema == null) {
      return value -> value;
    }
    return switch (type.kind()) {
      case DECIMAL -> value -> writable(Numbers.toDecimal(value));
      case DATE, TIME, TIMESTAMP -> Schemaless.from(schema);
      case ARRAY -> Nested.eachElement(from(type.member()));
      case MAP -> Nested.eachEntry(Scalars.TEXT.from(schema.keySchema()), from(type.member()));
      case STRUCT -> struct(schema);
      default -> value -> value;
    };
  }

  /**
   * Connect has no schemaless decimal. One becomes a plain number if that keeps its digits, and
   * otherwise text, which every converter can write and every sink reads back whole.
   */
  static Object writable(Object value) {
    if (!(value instanceof BigDecimal number)) {
      return value;
    } else if (number.scale() <= 0 && number.precision() - number.scale() < 19) {
      return number.longValue();
    }
    double near = number.doubleValue();
    return Double.isFinite(near) && BigDecimal.valueOf(near).compareTo(number) == 0
        ? (Object) near
        : number.toPlainString();
  }

  private static Coercion struct(Schema schema) {
    // Planned on first use, since a schema may refer to itself.
    List<Coercion> members = new ArrayList<>();
    return value -> {
      Map<String, @Nullable Object> map = new LinkedHashMap<>();
      for (Field field : schema.fields()) {
        if (members.size() == field.index()) {
          members.add(from(Type.of(field.schema())));
        }
        map.put(
            field.name(),
            Nested.apply(members.get(field.index()), Rows.get((Struct) value, field)));
      }
      return map;
    };
  }
}
