package io.tenon.connect.transforms.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One item of a SELECT, or one part of a new key.
 *
 * @param alias null if the item takes its name from its column or field, or is a star
 * @param columns the names of those that it reads
 */
record OutputColumn(
    NodeLocation location, Node node, @Nullable String alias, List<String> columns) {
  /** The name as the statement spells it, or null for a star. */
  @Nullable String name() {
    return alias == null ? ownName(node) : alias;
  }

  boolean isWholeRow() {
    return node instanceof AstBuilder.Star star && star.parent() == null;
  }

  /** Null for an expression that must be given a name. */
  static @Nullable String ownName(Node node) {
    if (node instanceof Node.ColumnRef column) {
      return column.name();
    } else if (node instanceof Node.Pseudo pseudo) {
      return pseudo.name();
    }
    return node instanceof Node.Member member ? member.name() : null;
  }

  /** Debezium's marker of an unchanged value passes through a bare column. */
  BoundExpression bind(Scope scope) {
    return node instanceof Node.ColumnRef column
        ? ColumnBinder.bare(scope, column.location(), column.name())
        : node.bind(scope);
  }
}
