package io.tenon.connect.core.table;

import io.tenon.connect.core.value.ValueType;
import java.util.OptionalInt;

/**
 * A column of a table.
 *
 * @param hasDefault whether a new row that leaves the column out may get another value than null,
 *     or than the zero that an append-only store writes for null
 * @param computed whether the database derives the column from others, so that it is never written
 * @param plainEquality whether two coerced values are equal in Java exactly when they are equal in
 *     the database, which is not so under a collation that ignores case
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
  /** Which operations on coerced values give the same result in Java as in the database. */
  public enum Category {
    /** Adding and comparing. */
    EXACT,
    /** None, though the database can add the values. */
    APPROXIMATE,
    /** Comparing. */
    ORDERED,
    OTHER
  }

  /** What becomes of a record's explicit null. */
  public enum OnNull {
    /** The database decides. */
    SEND,
    /** The record is a bad one, because the database would silently store another value. */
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

  /** Compares two coerced values. The result is empty if only the database can compare them. */
  @SuppressWarnings("unchecked") // The two are of one class.
  public OptionalInt compare(Object a, Object b) {
    boolean known =
        (category == Category.EXACT || category == Category.ORDERED)
            && a.getClass() == b.getClass()
            && !(a instanceof Double);
    return known ? OptionalInt.of(((Comparable<Object>) a).compareTo(b)) : OptionalInt.empty();
  }
}
