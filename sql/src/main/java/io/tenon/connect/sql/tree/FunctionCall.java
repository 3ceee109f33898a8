package io.tenon.connect.sql.tree;

import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A call of a function, which need not exist.
 *
 * @param name in upper case
 * @param hasStar whether the call is written {@code name(*)}
 */
public record FunctionCall(
    NodeLocation location, Identifier name, List<Expression> arguments, boolean hasStar)
    implements Expression {
  public FunctionCall {
    arguments = List.copyOf(arguments);
  }

  @Override
  public <R> R accept(ExpressionVisitor<R> visitor) {
    return visitor.visitFunctionCall(this);
  }

  @Override
  public Expression mapChildren(UnaryOperator<Expression> rewrite) {
    return new FunctionCall(location, name, arguments.stream().map(rewrite).toList(), hasStar);
  }
}
