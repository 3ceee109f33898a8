package io.tenon.connect.clickhouse.types;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.TypeMismatch;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * A tuple, which is coerced to a list. It takes an array by position, or an object if its elements
 * have names.
 */
final class TupleType {
  private final List<String> names;
  private final List<ColumnType> types;
  private final List<String> places;
  private final boolean ignoresUnknownFields;

  /** The tuple element that a field goes to, which is negative if there is no such element. */
  private record Binding(int element, Coercion coercion) {}

  TupleType(List<String> names, List<ColumnType> types, boolean ignoresUnknownFields) {
    this.names = names;
    this.types = types;
    this.ignoresUnknownFields = ignoresUnknownFields;
    places =
        IntStream.range(0, types.size())
            .mapToObj(
                i ->
                    "element "
                        + (names.isEmpty() ? String.valueOf(i + 1) : Names.quote(names.get(i))))
            .toList();
  }

  ColumnType type() {
    return new ColumnType(
        this::coercion,
        (value, out) -> {
          for (int i = 0; i < types.size(); i++) {
            types.get(i).write(((List<?>) value).get(i), out);
          }
        },
        Collections.nCopies(types.size(), null));
  }

  private Coercion coercion(@Nullable Schema source) {
    List<Coercion> members =
        types.stream().map(type -> type.values().from(Rows.memberSchema(source))).toList();
    SchemaPlans<List<Binding>> structs =
        new SchemaPlans<>(schema -> schema.fields().stream().map(this::bind).toList());
    return value -> {
      @Nullable Object[] elements = new Object[types.size()];
      Object given = CollectionTypes.nested(value);
      if (given instanceof List<?> list && list.size() == types.size()) {
        for (int i = 0; i < elements.length; i++) {
          put(elements, i, members.get(i), list.get(i));
        }
      } else if (given instanceof Struct struct
          && (!names.isEmpty() || struct.schema().fields().size() == types.size())) {
        List<Binding> bindings = structs.get(struct.schema());
        for (Field field : struct.schema().fields()) {
          Binding binding = bindings.get(field.index());
          put(elements, binding.element, binding.coercion, Rows.get(struct, field));
        }
      } else if (given instanceof Map<?, ?> map && !names.isEmpty()) {
        for (Map.Entry<?, ?> entry : map.entrySet()) {
          int element = elementOf(String.valueOf(entry.getKey()));
          put(elements, element, members.get(Math.max(0, element)), entry.getValue());
        }
      } else {
        throw TypeMismatch.expected(
            (names.isEmpty() ? "" : "an object, or ") + "an array of " + types.size(), value);
      }
      return Arrays.asList(elements);
    };
  }

  private Binding bind(Field field) {
    int element = names.isEmpty() ? field.index() : elementOf(field.name());
    return new Binding(
        element, element < 0 ? value -> value : types.get(element).values().from(field.schema()));
  }

  private int elementOf(String field) {
    int element = Names.indexOf(field, names, BadRecordException::new);
    if (element < 0 && !ignoresUnknownFields) {
      throw new BadRecordException(
          "the tuple has no element "
              + Names.quote(field)
              + "; add it or set unknown.fields=ignore");
    }
    return element;
  }

  private void put(
      @Nullable Object[] elements, int element, Coercion coercion, @Nullable Object value) {
    if (element < 0) {
      return;
    } else if (elements[element] != null) {
      throw new BadRecordException(
          places.get(element) + " is given twice, in different letter cases");
    }
    elements[element] =
        CollectionTypes.member(types.get(element), coercion, value, places.get(element));
  }
}
