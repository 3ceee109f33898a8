package io.tenon.connect.sql.operator;

import io.tenon.connect.sql.eval.BoundExpression;
import io.tenon.connect.sql.eval.CallBinding;
import io.tenon.connect.sql.eval.FieldAccess;
import io.tenon.connect.sql.tree.SqlOperator;

/** Maps each operator to the code that binds it. */
public final class OperatorTable {
  private OperatorTable() {}

  public static BoundExpression bind(SqlOperator operator, CallBinding call) {
    return switch (operator) {
      case OR -> LogicalOperators.or(call);
      case AND -> LogicalOperators.and(call);
      case NOT -> LogicalOperators.not(call);
      case EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL ->
          Comparisons.bind(call, operator);
      case IS_NULL -> LogicalOperators.isNull(call);
      case IS_DISTINCT -> LogicalOperators.isDistinct(call);
      case IN -> LogicalOperators.in(call);
      case BETWEEN -> LogicalOperators.between(call);
      case LIKE -> Regex.like(call);
      case CONCATENATE -> TextOperators.concatenate(call);
      case ADD -> Arithmetic.ADD.bind(call);
      case SUBTRACT -> Arithmetic.SUBTRACT.bind(call);
      case MULTIPLY -> Arithmetic.MULTIPLY.bind(call);
      case DIVIDE -> Arithmetic.DIVIDE.bind(call);
      case REMAINDER -> Arithmetic.REMAINDER.bind(call);
      case UNARY_PLUS -> Arithmetic.unaryPlus(call);
      case UNARY_MINUS -> Arithmetic.negate(call);
      case SUBSCRIPT -> FieldAccess.subscript(call);
      case ARRAY -> Constructors.array(call);
      case MAP -> Constructors.map(call);
    };
  }
}
