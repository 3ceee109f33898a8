package io.tenon.connect.sql.tree;

import java.util.function.UnaryOperator;

/** {@code parent->field}, which may also be written with a dot. */
public record FieldReference(NodeLocation location, Expression parent, Identifier field)
    implements Expression {
  @Override
  public <R> R accept(ExpressionVisitor<R> visitor) {
    return visitor.visitFieldReference(this);
  }

  @Override
  public Expression mapChildren(UnaryOperator<Expression> rewrite) {
    return new FieldReference(location, rewrite.apply(parent), field);
  }
}
