package io.tenon.connect.sql.tree;

import java.util.List;
import java.util.function.UnaryOperator;

/** {@code STRUCT(name := value, ...)}. The two lists have the same length. */
public record StructConstructor(
    NodeLocation location, List<Identifier> names, List<Expression> values) implements Expression {
  public StructConstructor {
    names = List.copyOf(names);
    values = List.copyOf(values);
  }

  @Override
  public <R> R accept(ExpressionVisitor<R> visitor) {
    return visitor.visitStructConstructor(this);
  }

  @Override
  public Expression mapChildren(UnaryOperator<Expression> rewrite) {
    return new StructConstructor(location, names, values.stream().map(rewrite).toList());
  }
}
