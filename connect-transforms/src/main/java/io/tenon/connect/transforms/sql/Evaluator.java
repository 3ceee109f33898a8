package io.tenon.connect.transforms.sql;

import io.tenon.connect.core.value.Coercion;
import org.jspecify.annotations.Nullable;

/** The compiled form of an expression. It may keep state, so each thread needs its own. */
@FunctionalInterface
interface Evaluator {
  @Nullable Object evaluate(Input input);

  /** Applies a coercion to each result that is not null. */
  default Evaluator then(Coercion next) {
    return input -> {
      Object value = evaluate(input);
      return value == null ? null : next.apply(value);
    };
  }
}
