package io.tenon.connect.core.value;

import io.tenon.connect.core.failure.BadRecordException;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Reads a Struct and a schemaless map alike. */
public final class Rows {
  private Rows() {}

  public static boolean isRow(@Nullable Object value) {
    return value instanceof Struct || value instanceof Map;
  }

  public static void require(Object value) {
    if (!isRow(value)) {
      throw new BadRecordException(
          "the value is "
              + (value instanceof String ? "text" : Mismatch.kind(value))
              + ", not a row with fields; check value.converter");
    }
  }

  /** The field of exactly this name, or null if it is null or absent, or if there is no row. */
  public static @Nullable Object get(@Nullable Object row, String name) {
    if (row instanceof Struct struct) {
      return struct.schema().field(name) == null ? null : struct.getWithoutDefault(name);
    }
    return row instanceof Map<?, ?> map ? map.get(name) : null;
  }

  /** The schema of an array's elements or a map's values, or null if there is none. */
  public static @Nullable Schema memberSchema(@Nullable Schema schema) {
    return schema != null
            && (schema.type() == Schema.Type.ARRAY || schema.type() == Schema.Type.MAP)
        ? schema.valueSchema()
        : null;
  }

  /** An explicit null stays null. The name is looked up only for a field that has a default. */
  public static @Nullable Object get(Struct struct, Field field) {
    return field.schema().defaultValue() == null
        ? struct.get(field)
        : struct.getWithoutDefault(field.name());
  }

  /**
   * The field as {@link Struct#put(Field, Object)} takes it fastest. Newer workers build an error's
   * text from a field's name on each call, which costs more than decoding the value.
   */
  public static Field nameless(Field field) {
    return new Field(null, field.index(), field.schema());
  }
}
