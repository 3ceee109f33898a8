package io.tenon.connect.clickhouse.types;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.TypeMismatch;
import io.tenon.connect.core.value.ValueType;
import io.tenon.connect.core.vector.FloatVector;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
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
            Collection<?> given = elementsOf(value);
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

  /** A QBit is sent as an array, which must have the type's number of dimensions. */
  static ColumnType vector(ColumnType element, int dimensions) {
    ColumnType array = array(element);
    return new ColumnType(
        array
            .values()
            .then(
                value -> {
                  int size = ((List<?>) value).size();
                  if (size != dimensions) {
                    throw new BadRecordException(
                        "the vector has " + size + " dimensions, and the column has " + dimensions);
                  }
                  return value;
                }),
        array.encoder(),
        Collections.nCopies(dimensions, null));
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

  /** Debezium's sparse vector gives all of its elements, zeros included. */
  private static Collection<?> elementsOf(Object value) {
    Object given = nested(value);
    if (given instanceof Collection<?> elements) {
      return elements;
    } else if (given == null || !FloatVector.isSparse(given)) {
      throw TypeMismatch.expected("an array", value);
    }
    float[] dense = ((FloatVector) FloatVector.TYPE.from(null).apply(given)).toArray();
    return IntStream.range(0, dense.length).mapToObj(i -> dense[i]).toList();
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
