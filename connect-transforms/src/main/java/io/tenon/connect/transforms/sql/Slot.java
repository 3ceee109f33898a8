package io.tenon.connect.transforms.sql;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Holds a value that is computed once and used in several places. */
final class Slot {
  final Expression expression;
  @Nullable Object value;

  /** Stands for values like those of {@code source}. */
  Slot(Expression source) {
    expression =
        new Expression(source.type(), input -> value, source.literal(), false, source.column());
  }

  Slot(Type type) {
    this(new Expression(type, input -> null));
  }

  /** Binds {@code use} to an operand that it may read any number of times. */
  static Expression sharing(Expression operand, UnaryOperator<Expression> use) {
    Slot slot = new Slot(operand);
    Expression result = use.apply(slot.expression);
    Evaluator first = operand.code();
    Evaluator then = result.code();
    return new Expression(
        result.type(),
        input -> {
          slot.value = first.evaluate(input);
          return then.evaluate(input);
        });
  }
}
