package io.tenon.connect.core.table;

import io.tenon.connect.core.value.SqlType;
import java.util.OptionalInt;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A column to create for a field.
 *
 * @param array whether it is an array of {@code type}
 * @param schema the field's schema
 * @param object whether the value that it is made for has fields
 * @param defaultValue a value of that schema, or null if the column is to have no default
 * @param comment a text with no quote or backslash, or empty. Not every database stores it
 */
public record NewColumn(
    String name,
    SqlType type,
    boolean array,
    boolean nullable,
    @Nullable Schema schema,
    boolean object,
    @Nullable Object defaultValue,
    String comment) {
  /** A column with the default of its schema. */
  public NewColumn(
      String name,
      SqlType type,
      boolean array,
      boolean nullable,
      @Nullable Schema schema,
      boolean object) {
    this(
        name,
        type,
        array,
        nullable,
        schema,
        object,
        schema == null ? null : schema.defaultValue(),
        "");
  }

  /** The precision and scale of a decimal that is not in an array. Either may be unlimited. */
  public Capacity digits() {
    Capacity stated = schema == null ? null : Capacity.of(schema);
    return stated == null ? Capacity.ANY_NUMBER : stated;
  }

  public NewColumn required() {
    return new NewColumn(name, type, array, false, schema, object, defaultValue, comment);
  }

  public NewColumn withoutDefault() {
    return withDefault(null);
  }

  public NewColumn withDefault(@Nullable Object value) {
    return new NewColumn(name, type, array, nullable, schema, object, value, comment);
  }

  public NewColumn withComment(String text) {
    return new NewColumn(name, type, array, nullable, schema, object, defaultValue, text);
  }

  /** The scale of a decimal whose schema gives one. */
  public OptionalInt scale() {
    String scale =
        schema == null || schema.parameters() == null
            ? ""
            : schema.parameters().getOrDefault(Decimal.SCALE_FIELD, "");
    return scale.matches("\\d{1,4}")
        ? OptionalInt.of(Integer.parseInt(scale))
        : OptionalInt.empty();
  }

  public NewColumn named(String other) {
    return new NewColumn(other, type, array, nullable, schema, object, defaultValue, comment);
  }
}
