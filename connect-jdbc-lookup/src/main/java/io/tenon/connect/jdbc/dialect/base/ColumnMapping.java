package io.tenon.connect.jdbc.dialect.base;

import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ValueType;
import io.tenon.connect.jdbc.dialect.ColumnReader;
import io.tenon.connect.jdbc.dialect.ColumnReader.Getter;
import io.tenon.connect.jdbc.dialect.ReadFunction;

/**
 * How a column's values travel. Coerced values are of classes that {@link
 * PreparedStatement#setObject} takes.
 *
 * @param values coerces what is to be stored
 * @param keys coerces what is only compared: it checks no length, and does not round
 * @param getter gives a value that both {@code readout} and {@code keys} take
 */
public record ColumnMapping(
    ValueType values,
    ValueType keys,
    ReadFunction readFunction,
    Getter getter,
    boolean plainEquality,
    Column.Category category) {
  /** With a further check or change of what is stored. */
  public ColumnMapping beforeStoring(Coercion next) {
    return new ColumnMapping(
        values.then(next), keys, readFunction, getter, plainEquality, category);
  }

  /** With another Java class for the driver. */
  public ColumnMapping boundAs(Coercion form) {
    return new ColumnMapping(
        values.then(form), keys.then(form), readFunction, getter, plainEquality, category);
  }

  public ColumnMapping withGetter(Getter other) {
    return new ColumnMapping(values, keys, readFunction, other, plainEquality, category);
  }

  public ColumnMapping withReadFunction(ReadFunction other) {
    return new ColumnMapping(values, keys, other, getter, plainEquality, category);
  }

  /** The column, selected as it is. */
  public ColumnReader columnReader(String name, boolean ordered) {
    return new ColumnReader(name, name, readFunction, getter, ordered);
  }

  /** For values that only the database can compare. */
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
