package io.tenon.connect.sql.tree;

import java.util.List;
import java.util.function.UnaryOperator;

/** An operator with its operands, in source order. */
public record OperatorCall(NodeLocation location, SqlOperator operator, List<Expression> operands)
    implements Expression {
  public OperatorCall {
    operands = List.copyOf(operands);
  }

  @Override
  public <R> R accept(ExpressionVisitor<R> visitor) {
    return visitor.visitOperatorCall(this);
  }

  @Override
  public Expression mapChildren(UnaryOperator<Expression> rewrite) {
    return new OperatorCall(location, operator, operands.stream().map(rewrite).toList());
  }
}
