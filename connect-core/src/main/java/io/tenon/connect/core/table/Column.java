package io.tenon.connect.core.table;

import io.tenon.connect.core.value.ValueType;
import java.util.OptionalInt;

/**
 * A column of a table.
 *
 * @param hasDefault whether a new row that leaves it out may get anything but null, or the zero
 *     that an {@code Insert} writes for one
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
    Category category,
    OnNull onNull) {
  /** What Java can do with coerced values, with the database's own result. */
  public enum Category {
    /** Add and compare them. */
    EXACT,
    /** Nothing, though the database can add them. */
    APPROXIMATE,
    /** Compare them. */
    ORDERED,
    OTHER
  }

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
      boolean plainEquality,
      Category category) {
    this(name, type, nullable, hasDefault, computed, plainEquality, category, OnNull.SEND);
  }

  /** The order of two coerced values. Empty if only the database can tell. */
  @SuppressWarnings("unchecked") // The two are of one class.
  public OptionalInt compare(Object a, Object b) {
    boolean known =
        (category == Category.EXACT || category == Category.ORDERED)
            && a.getClass() == b.getClass()
            && !(a instanceof Double);
    return known ? OptionalInt.of(((Comparable<Object>) a).compareTo(b)) : OptionalInt.empty();
  }
}
