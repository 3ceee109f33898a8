package io.tenon.connect.core.value;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.text.Names;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Reads the fields of a row, which is either a Struct or a schemaless map. */
public final class Rows {
  private Rows() {}

  public static boolean isRow(@Nullable Object value) {
    return value instanceof Struct || value instanceof Map;
  }

  public static void require(Object value) {
    if (!isRow(value)) {
      throw new BadRecordException(
          "the value is "
              + (value instanceof String ? "text" : TypeMismatch.kind(value))
              + ", not a row with fields; check value.converter");
    }
  }

  /**
   * Returns the value of the field with exactly this name. Returns null if the field is null or
   * absent, or if the object is not a row.
   */
  public static @Nullable Object get(@Nullable Object row, String name) {
    if (row instanceof Struct struct) {
      return struct.schema().field(name) == null ? null : struct.getWithoutDefault(name);
    }
    return row instanceof Map<?, ?> map ? map.get(name) : null;
  }

  /** Returns the map's value for this name in any letter case, or null if there is none. */
  public static @Nullable Object entry(Map<?, ?> map, String name) {
    Object value = map.get(name);
    String spelling = value == null ? Names.keyIn(map, name) : null;
    return spelling == null ? value : map.get(spelling);
  }

  /**
   * Returns the field with this name in any letter case, or {@link SchemaAndValue#NULL}. It
   * searches on each call, so use it only for names that cannot be resolved once for each schema.
   */
  public static SchemaAndValue find(@Nullable Object row, String name) {
    if (row instanceof Struct struct) {
      Field field = struct.schema().field(name);
      int index =
          field == null ? Names.indexOf(name, names(row), BadRecordException::new) : field.index();
      field = index < 0 ? null : struct.schema().fields().get(index);
      return field == null
          ? SchemaAndValue.NULL
          : new SchemaAndValue(field.schema(), get(struct, field));
    }
    return new SchemaAndValue(null, row instanceof Map<?, ?> map ? entry(map, name) : null);
  }

  /** Returns the names of a row's fields, or an empty list if the object is not a row. */
  public static List<String> names(@Nullable Object row) {
    if (row instanceof Struct struct) {
      return struct.schema().fields().stream().map(Field::name).toList();
    }
    return row instanceof Map<?, ?> map
        ? map.keySet().stream().map(String::valueOf).toList()
        : List.of();
  }

  /** Whether the row has each of these fields, in any letter case. */
  public static boolean hasAll(@Nullable Object row, List<String> wanted) {
    for (String name : wanted) {
      boolean has =
          row instanceof Struct struct
              ? struct.schema().field(name) != null
                  || names(row).stream().anyMatch(name::equalsIgnoreCase)
              : row instanceof Map<?, ?> map && Names.keyIn(map, name) != null;
      if (!has) {
        return false;
      }
    }
    return true;
  }

  /** The schema of an array's elements or a map's values, or null if there is none. */
  public static @Nullable Schema memberSchema(@Nullable Schema schema) {
    if (schema != null
        && (schema.type() == Schema.Type.ARRAY || schema.type() == Schema.Type.MAP)) {
      return schema.valueSchema();
    }
    return DebeziumJson.of(schema) == null ? null : schema;
  }

  /**
   * Returns a field's value, and keeps an explicit null instead of replacing it with the default.
   * That needs a slower lookup by name, which is done only for a field that has a default.
   */
  public static @Nullable Object get(Struct struct, Field field) {
    return field.schema().defaultValue() == null
        ? struct.get(field)
        : struct.getWithoutDefault(field.name());
  }

  /**
   * Returns a copy of the field without its name, which makes {@link Struct#put(Field, Object)}
   * faster. Newer workers build the text of an error from the field's name on each call, and that
   * costs more than decoding the value.
   */
  public static Field nameless(Field field) {
    return new Field(null, field.index(), field.schema());
  }
}
