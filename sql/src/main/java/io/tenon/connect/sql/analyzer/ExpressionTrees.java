package io.tenon.connect.sql.analyzer;

import io.tenon.connect.sql.tree.ColumnReference;
import io.tenon.connect.sql.tree.Expression;
import io.tenon.connect.sql.tree.FieldReference;
import io.tenon.connect.sql.tree.Identifier;
import io.tenon.connect.sql.tree.StructConstructor;
import java.util.ArrayList;
import java.util.List;

/** Operations on whole expressions. */
public final class ExpressionTrees {
  private ExpressionTrees() {}

  /** Returns the expression and everything in it, each parent before its children. */
  public static List<Expression> nodes(Expression root) {
    List<Expression> nodes = new ArrayList<>(List.of(root));
    root.mapChildren(
        child -> {
          nodes.addAll(nodes(child));
          return child;
        });
    return nodes;
  }

  /** Returns the tree with its names in upper case. String literals keep their case. */
  public static Expression foldCase(Expression expression) {
    Expression node = expression.mapChildren(ExpressionTrees::foldCase);
    if (node instanceof ColumnReference column) {
      Identifier qualifier = column.qualifier();
      return new ColumnReference(
          node.location(),
          qualifier == null ? null : qualifier.toUpperCase(),
          column.name().toUpperCase());
    } else if (node instanceof FieldReference field) {
      return new FieldReference(node.location(), field.parent(), field.field().toUpperCase());
    } else if (node instanceof StructConstructor struct) {
      List<Identifier> names = struct.names().stream().map(Identifier::toUpperCase).toList();
      return new StructConstructor(node.location(), names, struct.values());
    }
    return node;
  }
}
