package io.tenon.connect.sql.tree;

import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A call of a function, which need not exist.
 *
 * @param name in upper case
 * @param hasStar whether the call is written {@code name(*)}
 * @param filter the condition of an aggregate's {@code FILTER (WHERE ...)}
 */
public record FunctionCall(
    NodeLocation location,
    Identifier name,
    List<Expression> arguments,
    boolean hasStar,
    boolean isDistinct,
    @Nullable Expression filter)
    implements Expression {
  public FunctionCall {
    arguments = List.copyOf(arguments);
  }

  /** Creates a plain call of a scalar function. */
  public FunctionCall(NodeLocation location, String name, Expression... arguments) {
    this(location, new Identifier(location, name, false), List.of(arguments), false, false, null);
  }

  @Override
  public <R> R accept(ExpressionVisitor<R> visitor) {
    return visitor.visitFunctionCall(this);
  }

  @Override
  public Expression mapChildren(UnaryOperator<Expression> rewrite) {
    return new FunctionCall(
        location,
        name,
        arguments.stream().map(rewrite).toList(),
        hasStar,
        isDistinct,
        filter == null ? null : rewrite.apply(filter));
  }
}
