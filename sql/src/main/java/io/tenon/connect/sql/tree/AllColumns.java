package io.tenon.connect.sql.tree;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * {@code *}, {@code qualifier.*} or {@code parent->*}, so at most one of those two is set. Analysis
 * turns a qualifier that is no relation into a parent.
 */
public record AllColumns(
    NodeLocation location, @Nullable Identifier qualifier, @Nullable Expression parent)
    implements Expression {
  @Override
  public <R> R accept(ExpressionVisitor<R> visitor) {
    return visitor.visitAllColumns(this);
  }

  @Override
  public Expression mapChildren(UnaryOperator<Expression> rewrite) {
    return parent == null ? this : new AllColumns(location, qualifier, rewrite.apply(parent));
  }
}
