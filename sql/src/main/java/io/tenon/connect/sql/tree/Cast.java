package io.tenon.connect.sql.tree;

import java.util.function.UnaryOperator;
import org.apache.kafka.connect.data.Schema;

/** {@code CAST(operand AS type)}, or a typed literal such as {@code DATE '2024-03-01'}. */
public record Cast(NodeLocation location, Expression operand, Schema type) implements Expression {
  @Override
  public <R> R accept(ExpressionVisitor<R> visitor) {
    return visitor.visitCast(this);
  }

  @Override
  public Expression mapChildren(UnaryOperator<Expression> rewrite) {
    return new Cast(location, rewrite.apply(operand), type);
  }
}
