package io.tenon.connect.jdbc.portable;

import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ValueType;
import io.tenon.connect.jdbc.dialect.Cell;
import io.tenon.connect.jdbc.dialect.Cell.Getter;
import io.tenon.connect.jdbc.dialect.Readout;

/**
 * How a column's values travel. Coerced values are of classes that {@link
 * PreparedStatement#setObject} takes.
 *
 * @param values coerces what is to be stored
 * @param keys coerces what is only compared: it checks no length, and does not round
 * @param getter gives a value that both {@code readout} and {@code keys} take
 */
public record Codec(
    ValueType values,
    ValueType keys,
    Readout readout,
    Getter getter,
    boolean plainEquality,
    Column.Nature nature) {
  /** With a further check or change of what is stored. */
  public Codec storing(Coercion next) {
    return new Codec(values.then(next), keys, readout, getter, plainEquality, nature);
  }

  /** With another Java class for the driver. */
  public Codec bound(Coercion form) {
    return new Codec(values.then(form), keys.then(form), readout, getter, plainEquality, nature);
  }

  public Codec reading(Getter other) {
    return new Codec(values, keys, readout, other, plainEquality, nature);
  }

  public Codec giving(Readout other) {
    return new Codec(values, keys, other, getter, plainEquality, nature);
  }

  /** The column, selected as it is. */
  public Cell cell(String name, boolean ordered) {
    return new Cell(name, name, readout, getter, ordered);
  }

  /** For values that only the database can compare. */
  public Codec opaque() {
    return new Codec(
        values,
        keys,
        readout,
        getter,
        false,
        nature == Column.Nature.EXACT ? Column.Nature.APPROXIMATE : Column.Nature.OTHER);
  }
}
