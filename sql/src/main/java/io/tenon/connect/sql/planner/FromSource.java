package io.tenon.connect.sql.planner;

import io.tenon.connect.core.text.Names;
import io.tenon.connect.sql.logical.RowField;
import io.tenon.connect.sql.script.FromItem;
import io.tenon.connect.sql.tree.Identifier;
import java.util.List;

/**
 * A relation that FROM or JOIN names, and where its columns lie in the rows that a query reads.
 *
 * @param qualifiers its name and its alias
 * @param offset the index in those rows of the first of its fields
 * @param star the indexes among its own fields of the columns that a star selects
 */
record FromSource(
    List<String> qualifiers,
    List<RowField> fields,
    int offset,
    boolean isWindowed,
    List<Integer> star) {
  static FromSource of(FromItem item, PlannedRelation rows) {
    return new FromSource(
        item.qualifiers(), rows.node().fields(), 0, rows.window() != null, rows.keysFirst());
  }

  /** Returns its alias, or else its name. */
  String name() {
    return qualifiers.get(qualifiers.size() - 1);
  }

  FromSource shifted(int by) {
    return new FromSource(qualifiers, fields, offset + by, isWindowed, star);
  }

  /** Returns the index in the query's rows of the column with this name, or -1. */
  int indexOf(Identifier name) {
    int index =
        Names.indexOf(
            name.value(),
            fields.stream().map(RowField::name).toList(),
            name.location()::semanticError);
    boolean isHidden =
        index >= RowField.POSITION
            && index < RowField.FIRST_COLUMN
            && !(isWindowed && RowField.isWindowBound(index));
    return index < 0 || isHidden ? -1 : offset + index;
  }

  /** Returns a column's name with the relation's before it, as ksqlDB names a join's columns. */
  String prefixed(RowField field) {
    return name() + "_" + field.name();
  }
}
