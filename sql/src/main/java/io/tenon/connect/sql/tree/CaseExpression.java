package io.tenon.connect.sql.tree;

import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** {@code CASE [subject] WHEN ... THEN ... [ELSE otherwise] END}. */
public record CaseExpression(
    NodeLocation location,
    @Nullable Expression subject,
    List<WhenClause> whenClauses,
    @Nullable Expression otherwise)
    implements Expression {
  /** The test is a condition, or a value to compare with if the CASE has a subject. */
  public record WhenClause(Expression test, Expression result) {}

  public CaseExpression {
    whenClauses = List.copyOf(whenClauses);
  }

  @Override
  public <R> R accept(ExpressionVisitor<R> visitor) {
    return visitor.visitCase(this);
  }

  @Override
  public Expression mapChildren(UnaryOperator<Expression> rewrite) {
    return new CaseExpression(
        location,
        subject == null ? null : rewrite.apply(subject),
        whenClauses.stream()
            .map(when -> new WhenClause(rewrite.apply(when.test), rewrite.apply(when.result)))
            .toList(),
        otherwise == null ? null : rewrite.apply(otherwise));
  }
}
