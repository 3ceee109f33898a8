package io.tenon.connect.sql.tree;

import java.util.function.UnaryOperator;
import org.apache.kafka.connect.data.Schema;

/**
 * A column of an operator's input row. The planner of a script puts it in place of each {@link
 * ColumnReference}, so the parser never makes one.
 */
public record InputReference(NodeLocation location, int index, String name, Schema type)
    implements Expression {
  @Override
  public <R> R accept(ExpressionVisitor<R> visitor) {
    return visitor.visitInputReference(this);
  }

  @Override
  public Expression mapChildren(UnaryOperator<Expression> rewrite) {
    return this;
  }
}
