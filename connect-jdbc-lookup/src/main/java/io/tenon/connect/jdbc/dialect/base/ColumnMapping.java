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
    ReadFunction readout,
    Getter getter,
    boolean plainEquality,
    Column.Category nature) {
  /** With a further check or change of what is stored. */
  public ColumnMapping storing(Coercion next) {
    return new ColumnMapping(values.then(next), keys, readout, getter, plainEquality, nature);
  }

  /** With another Java class for the driver. */
  public ColumnMapping bound(Coercion form) {
    return new ColumnMapping(
        values.then(form), keys.then(form), readout, getter, plainEquality, nature);
  }

  public ColumnMapping reading(Getter other) {
    return new ColumnMapping(values, keys, readout, other, plainEquality, nature);
  }

  public ColumnMapping giving(ReadFunction other) {
    return new ColumnMapping(values, keys, other, getter, plainEquality, nature);
  }

  /** The column, selected as it is. */
  public ColumnReader cell(String name, boolean ordered) {
    return new ColumnReader(name, name, readout, getter, ordered);
  }

  /** For values that only the database can compare. */
  public ColumnMapping opaque() {
    return new ColumnMapping(
        values,
        keys,
        readout,
        getter,
        false,
        nature == Column.Category.EXACT ? Column.Category.APPROXIMATE : Column.Category.OTHER);
  }
}
