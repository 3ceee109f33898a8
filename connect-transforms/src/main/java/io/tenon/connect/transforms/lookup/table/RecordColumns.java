package io.tenon.connect.transforms.lookup.table;

import io.tenon.connect.core.value.Rows;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a table record's key, or of its value.
 *
 * @param bareName the name of the only column, if the data is a single value and not a row
 */
public record RecordColumns(String bareName, @Nullable Schema schema, @Nullable Object data) {
  List<Field> columns() {
    if (schema != null && schema.type() == Schema.Type.STRUCT) {
      return schema.fields();
    } else if (data instanceof Map) {
      return Rows.names(data).stream()
          .map(name -> new Field(name, 0, Rows.memberSchema(schema)))
          .toList();
    }
    return data == null && schema == null ? List.of() : List.of(new Field(bareName, 0, schema));
  }

  /** Matches the name in any letter case. */
  boolean has(String name) {
    return Rows.isRow(data) ? Rows.hasAll(data, List.of(name)) : bareName.equalsIgnoreCase(name);
  }

  public SchemaAndValue get(String name) {
    if (data instanceof Map<?, ?> map) {
      return new SchemaAndValue(Rows.memberSchema(schema), Rows.entry(map, name));
    }
    return data instanceof Struct
        ? Rows.find(data, name)
        : has(name) ? new SchemaAndValue(schema, data) : SchemaAndValue.NULL;
  }
}
