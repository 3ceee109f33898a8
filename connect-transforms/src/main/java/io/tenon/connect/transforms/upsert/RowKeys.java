package io.tenon.connect.transforms.upsert;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.plugin.BoundedCache;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.record.UnavailableValue;
import io.tenon.connect.core.value.Names;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.StructShape;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Makes keys of a row's columns: a Struct of a Struct's, and a map of a map's. For one thread. */
final class RowKeys {
  private final BoundedCache<List<String>, SchemaPlans<StructShape>> shapes =
      new BoundedCache<>(1024);

  /** A column that {@code overrides} has, and that is not null there, takes that value. */
  Object of(List<String> names, Object row, @Nullable Object overrides) {
    if (row instanceof Struct struct) {
      StructShape shape =
          shapes
              .get(names, same -> new SchemaPlans<>(schema -> shape(schema, names)))
              .get(struct.schema());
      return shape.putAll(
          shape.create(),
          0,
          shape.schema().fields().stream()
              .map(field -> value(field.name(), row, overrides))
              .toArray());
    }
    Map<String, Object> key = new LinkedHashMap<>();
    for (String name : names) {
      key.put(
          requireNonNullElse(Names.keyIn((Map<?, ?>) row, name), name),
          value(name, row, overrides));
    }
    return key;
  }

  /** Whether {@code old} gives one of these columns another value than the row has. */
  static boolean changed(List<String> names, Object row, @Nullable Object old) {
    return old != null
        && names.stream()
            .anyMatch(name -> !Objects.deepEquals(value(name, row, null), value(name, row, old)));
  }

  private static Object value(String name, Object row, @Nullable Object overrides) {
    Object value = Rows.find(overrides, name).value();
    value = value == null ? Rows.find(row, name).value() : value;
    if (value == null || UnavailableValue.is(value)) {
      throw new BadRecordException(
          "key column "
              + Names.quote(name)
              + ": "
              + (value == null
                  ? "it is null, or is not among " + Rows.names(row)
                  : UnavailableValue.PROBLEM));
    }
    return value;
  }

  /** The same for a row and for a key that has the columns, so that both give the same bytes. */
  private static StructShape shape(Schema row, List<String> names) {
    List<String> fields = row.fields().stream().map(Field::name).toList();
    SchemaBuilder key = SchemaBuilder.struct();
    for (String name : names) {
      int index = Names.indexOf(name, fields, MisconfigurationException::new);
      if (index < 0) {
        throw new MisconfigurationException(
            "there is no key column " + Names.quote(name) + " among " + fields);
      }
      key.field(fields.get(index), row.fields().get(index).schema());
    }
    return new StructShape(key.build());
  }
}
