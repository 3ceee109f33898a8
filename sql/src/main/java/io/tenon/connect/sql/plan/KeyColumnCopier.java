package io.tenon.connect.sql.plan;

import com.github.benmanes.caffeine.cache.Cache;
import io.tenon.connect.core.concurrent.Caches;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.record.StructShape;
import io.tenon.connect.core.value.NestedCoercions;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.sql.type.DataType;
import io.tenon.connect.sql.type.SchemalessValues;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Appends the columns of a key that PARTITION BY replaces to the row, so that {@code SELECT *}
 * loses none of them. Not thread-safe.
 */
final class KeyColumnCopier {
  private static final int MAX_KEY_FORMS = 256;

  private final Predicate<String> staysInKey;
  private final Cache<List<Field>, SchemaPlans<StructShape>> shapes = Caches.bounded(MAX_KEY_FORMS);

  KeyColumnCopier(Predicate<String> staysInKey) {
    this.staysInKey = staysInKey;
  }

  /**
   * Returns the row with the key's columns appended, or the same object if there are none to add.
   */
  Object copyInto(Object row, @Nullable Object key) {
    List<String> names = new ArrayList<>(Rows.isRow(row) ? Rows.names(key) : List.of());
    names.removeIf(name -> staysInKey.test(name) || Rows.hasAll(row, List.of(name)));
    if (names.isEmpty()) {
      return row;
    } else if (row instanceof Struct struct) {
      return intoStruct(struct, key, names);
    }
    Map<Object, @Nullable Object> moved = new LinkedHashMap<>((Map<?, ?>) row);
    for (String name : names) {
      SchemaAndValue column = Rows.find(key, name);
      moved.put(
          name,
          NestedCoercions.apply(
              SchemalessValues.from(DataType.of(column.schema())), column.value()));
    }
    return moved;
  }

  /** Returns the schema that a row of the given schema has after this key's columns are added. */
  Schema schemaOf(Schema row, @Nullable Object key) {
    return ((Struct) copyInto(new Struct(row), key)).schema();
  }

  private Struct intoStruct(Struct row, @Nullable Object key, List<String> names) {
    List<Field> fields = new ArrayList<>();
    @Nullable Object[] values = new Object[names.size()];
    for (int i = 0; i < values.length; i++) {
      SchemaAndValue column = typed(Rows.find(key, names.get(i)));
      fields.add(new Field(names.get(i), i, column.schema()));
      values[i] = column.value();
    }
    StructShape shape =
        shapes.get(fields, same -> new SchemaPlans<>(own -> shape(own, fields))).get(row.schema());
    return shape.putAll(shape.startingWith(row), row.schema().fields().size(), values);
  }

  /** A number or a boolean from a schemaless key keeps its type. Any other value becomes text. */
  private static SchemaAndValue typed(SchemaAndValue column) {
    Object value = column.value();
    if (column.schema() != null) {
      return column;
    } else if (value instanceof Long || value instanceof Double || value instanceof Boolean) {
      return new SchemaAndValue(DataType.ofValue(value).schema(), value);
    }
    return new SchemaAndValue(
        Schema.OPTIONAL_STRING_SCHEMA, NestedCoercions.apply(Scalars.TEXT.from(null), value));
  }

  private static StructShape shape(Schema row, List<Field> added) {
    SchemaBuilder schema = StructShape.like(row);
    row.fields().forEach(field -> schema.field(field.name(), field.schema()));
    added.forEach(field -> schema.field(field.name(), field.schema()));
    return new StructShape(schema.build());
  }
}
