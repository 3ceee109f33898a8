package io.tenon.connect.clickhouse.types;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.TypeMismatch;
import io.tenon.connect.core.value.ValueType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Arrays and maps, which are coerced to lists. ClickHouse has no null array or map, so a null is
 * written as empty.
 */
final class CollectionTypes {
  private CollectionTypes() {}

  static ColumnType array(ColumnType element) {
    ValueType values =
        source -> {
          Coercion coercion = element.values().from(Rows.memberSchema(source));
          return value -> {
            if (!(nested(value) instanceof Collection<?> given)) {
              throw TypeMismatch.expected("an array", value);
            }
            List<@Nullable Object> elements = new ArrayList<>(given.size());
            for (Object each : given) {
              elements.add(member(element, coercion, each, "an element"));
            }
            return elements;
          };
        };
    return new ColumnType(
        values,
        (value, out) -> {
          List<?> elements = (List<?>) value;
          out.length(elements.size());
          elements.forEach(each -> element.write(each, out));
        },
        List.of(),
        true);
  }

  /** Keys and values alternate in the coerced list. */
  static ColumnType map(ColumnType key, ColumnType value) {
    ValueType values =
        source -> {
          Coercion keys =
              key.values()
                  .from(
                      source != null && source.type() == Schema.Type.MAP
                          ? source.keySchema()
                          : null);
          Coercion members = value.values().from(Rows.memberSchema(source));
          SchemaPlans<Coercion> fields = new SchemaPlans<>(value.values()::from);
          return given -> {
            List<@Nullable Object> entries = new ArrayList<>();
            Object row = nested(given);
            if (row instanceof Struct struct) {
              for (Field field : struct.schema().fields()) {
                entries.add(member(key, keys, field.name(), "a key"));
                entries.add(
                    member(value, fields.get(field.schema()), Rows.get(struct, field), "a value"));
              }
            } else if (row instanceof Map<?, ?> map) {
              for (Map.Entry<?, ?> entry : map.entrySet()) {
                entries.add(member(key, keys, entry.getKey(), "a key"));
                entries.add(member(value, members, entry.getValue(), "a value"));
              }
            } else {
              throw TypeMismatch.expected("an object", given);
            }
            return entries;
          };
        };
    return new ColumnType(
        values,
        (coerced, out) -> {
          List<?> entries = (List<?>) coerced;
          out.length(entries.size() / 2);
          for (int i = 0; i < entries.size(); i++) {
            (i % 2 == 0 ? key : value).write(entries.get(i), out);
          }
        },
        List.of(),
        true);
  }

  /** A nested value may come as JSON text. */
  static @Nullable Object nested(Object value) {
    return value instanceof String text ? Json.read(text) : value;
  }

  static @Nullable Object member(
      ColumnType type, Coercion coercion, @Nullable Object value, String place) {
    if (value == null && !type.takesNull()) {
      throw new BadRecordException(
          place + " is null, which its type cannot hold; make it Nullable");
    }
    try {
      return value == null ? null : coercion.apply(value);
    } catch (BadRecordException e) {
      throw e.at(place);
    }
  }
}
