package io.tenon.connect.sql.eval;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The values of a call's operands for the current record, each converted by its {@link
 * ParameterType}.
 */
public final class Arguments {
  public final @Nullable Object[] values;
  private @Nullable EvaluationContext context;

  Arguments(int count) {
    values = new Object[count];
  }

  /** Evaluates every operand, and returns whether all the values are non-null. */
  boolean load(Evaluator[] operands, EvaluationContext from) {
    context = from;
    boolean complete = true;
    for (int i = 0; i < values.length; i++) {
      values[i] = operands[i].evaluate(from);
      complete &= values[i] != null;
    }
    return complete;
  }

  public EvaluationContext context() {
    return requireNonNull(context);
  }

  /** Returns whether the call has an operand at this index. */
  public boolean has(int index) {
    return index < values.length;
  }

  public Object value(int index) {
    return requireNonNull(values[index]);
  }

  public <T> T get(int index, Class<T> type) {
    return type.cast(value(index));
  }

  /** Returns a text argument, and counts its length towards the step limit. */
  public String text(int index) {
    String text = (String) value(index);
    context().countSteps(text.length());
    return text;
  }

  public long asLong(int index) {
    return (Long) value(index);
  }

  public double asDouble(int index) {
    return (Double) value(index);
  }

  public BigDecimal decimal(int index) {
    return (BigDecimal) value(index);
  }

  public Instant instant(int index) {
    return (Instant) value(index);
  }

  public List<?> list(int index) {
    return (List<?>) value(index);
  }

  public Map<?, ?> map(int index) {
    return (Map<?, ?>) value(index);
  }
}
