package io.tenon.connect.transforms.upsert;

import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import io.tenon.connect.core.cdc.UnavailableValue;
import io.tenon.connect.core.concurrent.Caches;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.record.StructShape;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.Keys;
import io.tenon.connect.core.value.Rows;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;

/**
 * Builds keys from a row's columns. A Struct row gives a Struct key, and a map gives a map. Not
 * thread-safe.
 */
final class RowKeys {
  private final Cache<List<String>, SchemaPlans<StructShape>> shapes = Caches.bounded(1024);

  Object of(List<String> names, Object row) {
    if (row instanceof Struct struct) {
      StructShape shape =
          shapes
              .get(names, same -> new SchemaPlans<>(schema -> shape(schema, names)))
              .get(struct.schema());
      return shape.putAll(
          shape.create(),
          0,
          shape.schema().fields().stream().map(field -> value(field.name(), row)).toArray());
    }
    Map<String, Object> key = new LinkedHashMap<>();
    for (String name : names) {
      key.put(requireNonNullElse(Names.keyIn((Map<?, ?>) row, name), name), value(name, row));
    }
    return key;
  }

  /**
   * Returns whether all key columns are non-null. A row with a null in its key was never written.
   */
  static boolean isKeyed(List<String> names, Object row) {
    return names.stream().allMatch(name -> Rows.find(row, name).value() != null);
  }

  static boolean areEqual(Object key, Object other) {
    return key.equals(other) || Arrays.equals(Keys.encode(null, key), Keys.encode(null, other));
  }

  private static Object value(String name, Object row) {
    Object value = Rows.find(row, name).value();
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

  /**
   * The key's schema is the same whether the columns come from a row or from a record's key, so
   * both serialize to the same bytes.
   */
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
