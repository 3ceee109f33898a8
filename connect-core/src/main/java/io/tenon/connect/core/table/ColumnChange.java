package io.tenon.connect.core.table;

/** An alteration of an existing column that keeps every value in it. */
public sealed interface ColumnChange {
  /** The column's position in its {@link Table}. */
  int column();

  /** Gives the column a type that holds more. */
  record Widen(int column, Capacity to) implements ColumnChange {}

  /** Lets the column hold null. */
  record AllowNull(int column) implements ColumnChange {}

  /** Gives the column another name. */
  record Rename(int column, String to) implements ColumnChange {}

  /** Gives the column a comment with no quote or backslash, or none if the text is empty. */
  record Comment(int column, String text) implements ColumnChange {}
}
