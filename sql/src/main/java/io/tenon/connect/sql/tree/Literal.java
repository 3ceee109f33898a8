package io.tenon.connect.sql.tree;

import java.util.function.UnaryOperator;

/**
 * A constant.
 *
 * @param value the content of a string, the digits and sign of a number, or the keyword in upper
 *     case
 */
public record Literal(NodeLocation location, LiteralKind kind, String value) implements Expression {
  public enum LiteralKind {
    NULL,
    BOOLEAN,
    NUMBER,
    STRING
  }

  @Override
  public <R> R accept(ExpressionVisitor<R> visitor) {
    return visitor.visitLiteral(this);
  }

  @Override
  public Expression mapChildren(UnaryOperator<Expression> rewrite) {
    return this;
  }
}
