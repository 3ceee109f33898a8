package io.tenon.connect.sql.tree;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * {@code name} or {@code qualifier.name}. The parser cannot tell a relation from a column with
 * fields, so analysis turns the node into a {@link FieldReference} if the qualifier is no relation.
 */
public record ColumnReference(
    NodeLocation location, @Nullable Identifier qualifier, Identifier name) implements Expression {
  public ColumnReference(Identifier name) {
    this(name.location(), null, name);
  }

  @Override
  public <R> R accept(ExpressionVisitor<R> visitor) {
    return visitor.visitColumnReference(this);
  }

  @Override
  public Expression mapChildren(UnaryOperator<Expression> rewrite) {
    return this;
  }
}
