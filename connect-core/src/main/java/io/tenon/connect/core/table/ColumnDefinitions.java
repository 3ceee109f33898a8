package io.tenon.connect.core.table;

import org.jspecify.annotations.Nullable;

/**
 * How the columns of one description of a table are declared, and how they can be altered. No
 * method asks the database.
 */
public interface ColumnDefinitions {
  /** Returns null for a type that is never widened. */
  @Nullable Capacity capacity(int column);

  Capacity.Ceiling ceiling();

  /** Returns an empty text if the column has no comment, and null if that is not known. */
  default @Nullable String comment(int column) {
    return null;
  }

  /** The statement that makes the change, or null if the database cannot make it in place. */
  @Nullable String statement(ColumnChange change);

  /**
   * Whether the table's owner has chosen that a required column with no default gets a zero when a
   * row leaves it out.
   */
  default boolean zeroesAbsentColumns() {
    return false;
  }
}
