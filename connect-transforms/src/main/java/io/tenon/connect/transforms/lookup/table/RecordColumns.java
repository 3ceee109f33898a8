package io.tenon.connect.transforms.lookup.table;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.text.QuotedText;
import io.tenon.connect.core.value.Rows;
import java.util.ArrayList;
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

  /**
   * Returns the side from which a join column is read. A column of exactly that name comes before a
   * nested field, and the key before the value.
   */
  static RecordColumns holderOf(String name, RecordColumns key, RecordColumns value) {
    return key.has(name) || (key.nested(name) != null && !value.has(name)) ? key : value;
  }

  /** Returns the columns, and those of these names that are paths of nested fields. */
  List<Field> columns(List<String> paths) {
    if (paths.isEmpty()) {
      return columns();
    }
    List<Field> columns = new ArrayList<>(columns());
    for (String path : paths) {
      SchemaAndValue field = nested(path);
      if (field != null && columns.stream().noneMatch(each -> each.name().equalsIgnoreCase(path))) {
        columns.add(new Field(path, 0, field.schema()));
      }
    }
    return columns;
  }

  /** Returns a column, or else the nested field at a path such as {@code address.city}. */
  public SchemaAndValue get(String name) {
    SchemaAndValue field = name.indexOf('.') < 0 || has(name) ? null : nested(name);
    return field == null ? column(name) : field;
  }

  /**
   * Follows a path, which may start with the side's own name. Returns null if there is no such
   * field. With a schema, a field exists even where a row above it is null.
   */
  private @Nullable SchemaAndValue nested(String path) {
    List<String> names = namesIn(path);
    if (names.size() < 2) {
      return null;
    }
    SchemaAndValue whole = new SchemaAndValue(schema, data);
    SchemaAndValue field = follow(whole, names);
    return field == null && names.get(0).equalsIgnoreCase(bareName)
        ? follow(whole, names.subList(1, names.size()))
        : field;
  }

  private static @Nullable SchemaAndValue follow(SchemaAndValue row, List<String> names) {
    if (names.isEmpty()) {
      return row;
    }
    Schema type = row.schema();
    String name = names.get(0);
    SchemaAndValue member = null;
    if (type != null && type.type() == Schema.Type.STRUCT) {
      List<String> fields = type.fields().stream().map(Field::name).toList();
      int index = Names.indexOf(name, fields, BadRecordException::new);
      member =
          index < 0
              ? null
              : new SchemaAndValue(
                  type.fields().get(index).schema(), Rows.get(row.value(), fields.get(index)));
    } else if (type == null
        ? Rows.hasAll(row.value(), List.of(name))
        : type.type() == Schema.Type.MAP) {
      member = new SchemaAndValue(Rows.memberSchema(type), Rows.find(row.value(), name).value());
    }
    return member == null ? null : follow(member, names.subList(1, names.size()));
  }

  private static List<String> namesIn(String path) {
    try {
      return path.indexOf('.') < 0
          ? List.of()
          : QuotedText.split(path, '.').stream().map(QuotedText::unquote).toList();
    } catch (IllegalArgumentException onlyAColumnsName) {
      return List.of();
    }
  }

  private SchemaAndValue column(String name) {
    if (data instanceof Map<?, ?> map) {
      return new SchemaAndValue(Rows.memberSchema(schema), Rows.entry(map, name));
    }
    return data instanceof Struct
        ? Rows.find(data, name)
        : has(name) ? new SchemaAndValue(schema, data) : SchemaAndValue.NULL;
  }
}
