package io.tenon.connect.sql.eval;

import io.tenon.connect.core.value.Coercion;
import org.jspecify.annotations.Nullable;

/** The compiled form of an expression. It may keep state, so it is not thread-safe. */
@FunctionalInterface
public interface Evaluator {
  @Nullable Object evaluate(EvaluationContext context);

  /** Applies a coercion to each result that is not null. */
  default Evaluator then(Coercion next) {
    return context -> {
      Object value = evaluate(context);
      return value == null ? null : next.apply(value);
    };
  }
}
