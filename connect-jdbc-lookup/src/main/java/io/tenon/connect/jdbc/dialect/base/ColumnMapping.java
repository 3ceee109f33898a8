package io.tenon.connect.jdbc.dialect.base;

import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ValueType;
import io.tenon.connect.jdbc.dialect.ColumnReader;
import io.tenon.connect.jdbc.dialect.ColumnReader.Getter;
import io.tenon.connect.jdbc.dialect.ReadFunction;

/**
 * How a column's values are written and read. The coercions return classes that {@link
 * PreparedStatement#setObject} accepts.
 *
 * @param values coerces a value that is to be stored
 * @param keys coerces a value that is only compared. It neither checks the length nor rounds
 * @param getter reads a value that both {@code readFunction} and {@code keys} accept
 * @param plainEquality whether Java's equality of coerced values agrees with the database's
 */
public record ColumnMapping(
    ValueType values,
    ValueType keys,
    ReadFunction readFunction,
    Getter getter,
    boolean plainEquality,
    Column.Category category) {
  /** Adds a check or a conversion for values that are stored. Keys are not affected. */
  public ColumnMapping beforeStoring(Coercion next) {
    return new ColumnMapping(
        values.then(next), keys, readFunction, getter, plainEquality, category);
  }

  /** Converts both values and keys to the Java class that the driver needs. */
  public ColumnMapping boundAs(Coercion form) {
    return new ColumnMapping(
        values.then(form), keys.then(form), readFunction, getter, plainEquality, category);
  }

  public ColumnMapping withValues(ValueType other) {
    return new ColumnMapping(other, keys, readFunction, getter, plainEquality, category);
  }

  public ColumnMapping withGetter(Getter other) {
    return new ColumnMapping(values, keys, readFunction, other, plainEquality, category);
  }

  public ColumnMapping withReadFunction(ReadFunction other) {
    return new ColumnMapping(values, keys, other, getter, plainEquality, category);
  }

  /** A reader that selects the column as it is. */
  public ColumnReader columnReader(String name, boolean ordered) {
    return new ColumnReader(name, name, readFunction, getter, ordered);
  }

  /** For a type whose values only the database can compare. */
  public ColumnMapping withoutPlainEquality() {
    return new ColumnMapping(
        values,
        keys,
        readFunction,
        getter,
        false,
        category == Column.Category.EXACT ? Column.Category.APPROXIMATE : Column.Category.OTHER);
  }
}
