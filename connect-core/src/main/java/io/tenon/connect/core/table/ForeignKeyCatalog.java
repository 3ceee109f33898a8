package io.tenon.connect.core.table;

import java.util.BitSet;
import java.util.List;

/**
 * Describes foreign keys, and finds the rows at their two ends. An answer only spares the writer
 * statements that would fail. The database's own check decides whether a change is written.
 */
public interface ForeignKeyCatalog {
  /** The foreign keys that refer to the table, and those of the table and of all its ancestors. */
  List<ForeignKeyConstraint> around(Table table);

  /**
   * Returns the indexes of the values for which the parent table has no row. It returns none if the
   * user may not read that table.
   *
   * @param values values of the child's columns, coerced to those columns
   */
  BitSet withoutParent(ForeignKeyConstraint foreignKey, List<Object[]> values);

  /**
   * Returns the indexes of the keys whose row in the parent table has a child other than itself. It
   * returns none if the user may not read both tables.
   */
  BitSet withChildren(
      ForeignKeyConstraint foreignKey, List<String> keyColumns, List<Object[]> keys);

  /**
   * Whether any row of the child table refers to a parent. It is false if the user may not read
   * that table.
   */
  boolean hasChildren(ForeignKeyConstraint foreignKey);
}
