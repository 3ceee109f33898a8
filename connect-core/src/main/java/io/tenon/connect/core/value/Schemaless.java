package io.tenon.connect.core.value;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Converts values for a schemaless map, in which no schema can explain a count of days or a
 * decimal's bytes.
 */
public final class Schemaless {
  private Schemaless() {}

  /**
   * Converts logical types to text that every converter can write and every sink reads without
   * loss.
   */
  public static Coercion from(@Nullable Schema schema) {
    return from(schema, Scalars.TEXT);
  }

  /**
   * Like {@link #from(Schema)}, but decimals are converted by the given type. Structs become maps.
   */
  public static Coercion from(@Nullable Schema schema, ValueType decimals) {
    return UnionValues.unwrapping(branch -> plan(branch, decimals)).from(schema);
  }

  private static Coercion plan(@Nullable Schema schema, ValueType decimals) {
    if (schema == null) {
      return value -> value;
    } else if (ConnectType.logicalOf(schema) != null) {
      return (ConnectType.of(schema).sqlType() == SqlType.DECIMAL ? decimals : Scalars.TEXT)
          .from(schema);
    }
    return switch (schema.type()) {
      case ARRAY -> NestedCoercions.eachElement(from(schema.valueSchema(), decimals));
      case MAP ->
          NestedCoercions.eachEntry(
              Scalars.TEXT.from(schema.keySchema()), from(schema.valueSchema(), decimals));
      case STRUCT -> struct(schema, decimals);
      default -> value -> value;
    };
  }

  /**
   * Connect has no schemaless decimal. This gives a plain number if that keeps the digits, and
   * otherwise text.
   */
  public static Object number(BigDecimal number) {
    if (number.scale() <= 0
        && number.unscaledValue().bitLength() - 4 * number.scale() < Long.SIZE) {
      return number.longValue();
    }
    double near = number.doubleValue();
    return number.scale() != 0
            && Double.isFinite(near)
            && BigDecimal.valueOf(near).compareTo(number) == 0
        ? (Object) near
        : number.toPlainString();
  }

  private static Coercion struct(Schema schema, ValueType decimals) {
    // The members are planned on first use, because a schema may refer to itself.
    List<Coercion> members = new ArrayList<>();
    return value -> {
      if (members.isEmpty()) {
        schema.fields().forEach(field -> members.add(from(field.schema(), decimals)));
      }
      Map<String, @Nullable Object> map = new LinkedHashMap<>();
      for (Field field : schema.fields()) {
        map.put(
            field.name(),
            NestedCoercions.apply(members.get(field.index()), Rows.get((Struct) value, field)));
      }
      return map;
    };
  }
}
