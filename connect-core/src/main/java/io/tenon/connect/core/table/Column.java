package io.tenon.connect.core.table;

import io.tenon.connect.core.value.ValueType;

/**
 * A column of a table.
 *
 * @param hasDefault whether a new row that leaves it out may get anything but null, or the zero
 *     that an {@link Insert} writes for one
 * @param computed whether the database derives it from other columns, so that it is never written
 * @param plainEquality whether two coerced values are equal in Java just when they are in the
 *     database, which is not so under a collation that ignores case
 */
public record Column(
    String name,
    ValueType type,
    boolean nullable,
    boolean hasDefault,
    boolean computed,
    boolean plainEquality,
    OnNull onNull) {
  /** What becomes of a record's explicit null. */
  public enum OnNull {
    /** The database decides. */
    SEND,
    /** A bad record, because the database would store another value in silence. */
    REFUSE,
    /** As if the record had no such field. */
    OMIT
  }

  public Column(
      String name,
      ValueType type,
      boolean nullable,
      boolean hasDefault,
      boolean computed,
      boolean plainEquality) {
    this(name, type, nullable, hasDefault, computed, plainEquality, OnNull.SEND);
  }
}
