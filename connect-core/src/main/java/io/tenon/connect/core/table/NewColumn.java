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
 * @param schema the field's schema, which may hold a default
 * @param object whether the value that it is made for has fields
 */
public record NewColumn(
    String name,
    SqlType type,
    boolean array,
    boolean nullable,
    @Nullable Schema schema,
    boolean object) {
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
    return new NewColumn(other, type, array, nullable, schema, object);
  }
}
