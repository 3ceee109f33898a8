package io.tenon.connect.transforms.sql;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The values of a call's operands, as their {@link ParameterType}s read them. */
final class Arguments {
  final @Nullable Object[] values;
  private @Nullable EvaluationContext context;

  Arguments(int count) {
    values = new Object[count];
  }

  /** Evaluates every operand, and tells whether none is null. */
  boolean load(Evaluator[] operands, EvaluationContext from) {
    context = from;
    boolean complete = true;
    for (int i = 0; i < values.length; i++) {
      values[i] = operands[i].evaluate(from);
      complete &= values[i] != null;
    }
    return complete;
  }

  EvaluationContext context() {
    return requireNonNull(context);
  }

  /** Whether the call has this many operands and more. */
  boolean has(int index) {
    return index < values.length;
  }

  Object value(int index) {
    return requireNonNull(values[index]);
  }

  <T> T get(int index, Class<T> type) {
    return type.cast(value(index));
  }

  /** Counts as reading all of it. */
  String text(int index) {
    String text = (String) value(index);
    context().countSteps(text.length());
    return text;
  }

  long asLong(int index) {
    return (Long) value(index);
  }

  double asDouble(int index) {
    return (Double) value(index);
  }

  BigDecimal decimal(int index) {
    return (BigDecimal) value(index);
  }

  Instant instant(int index) {
    return (Instant) value(index);
  }

  List<?> list(int index) {
    return (List<?>) value(index);
  }

  Map<?, ?> map(int index) {
    return (Map<?, ?>) value(index);
  }
}
