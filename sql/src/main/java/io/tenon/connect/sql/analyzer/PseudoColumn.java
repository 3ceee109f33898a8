package io.tenon.connect.sql.analyzer;

import io.tenon.connect.sql.tree.ColumnReference;
import io.tenon.connect.sql.tree.Expression;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns that every relation has, which come from the record and not from its row. */
public enum PseudoColumn {
  ROWKEY,
  ROWTOPIC,
  ROWTIME,
  ROWPARTITION,
  ROWOFFSET;

  /** Returns null if the expression is no pseudo column. A quoted name is an ordinary column. */
  public static @Nullable PseudoColumn of(Expression expression) {
    if (expression instanceof ColumnReference column && !column.name().quoted()) {
      String name = column.name().toUpperCase().value();
      return Stream.of(values()).filter(each -> each.name().equals(name)).findAny().orElse(null);
    }
    return null;
  }

  /** Returns whether two records with the same topic and key can differ in this column. */
  boolean isPosition() {
    return this != ROWKEY && this != ROWTOPIC;
  }
}
