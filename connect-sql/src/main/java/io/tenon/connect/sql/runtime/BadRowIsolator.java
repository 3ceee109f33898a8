package io.tenon.connect.sql.runtime;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.sql.execution.EffectLog;
import io.tenon.connect.sql.execution.Operator;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Treats a row of an aggregate or a join that the next operators cannot compute as absent from
 * their result. No source record is to blame for such a row, as for a ratio of two sums whose
 * divisor is zero, and the aggregate itself has changed for good. The row returns as soon as it can
 * be computed.
 */
final class BadRowIsolator implements Operator {
  private final Operator next;
  private final EffectLog effects;
  private final Consumer<BadRecordException> report;

  BadRowIsolator(Operator next, EffectLog effects, Consumer<BadRecordException> report) {
    this.next = next;
    this.effects = effects;
    this.report = report;
  }

  @Override
  public void process(
      @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after, long time) {
    BadRecordException problem = attempt(before, after, time);
    if (problem != null && before != null && after != null && attempt(before, null, time) != null) {
      // The former row was bad, and so was never added.
      problem = attempt(null, after, time);
    }
    if (problem != null && after != null) {
      BadRecordException cause = problem;
      effects.defer(() -> report.accept(cause));
    }
  }

  private @Nullable BadRecordException attempt(
      @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after, long time) {
    int savepoint = effects.savepoint();
    try {
      next.process(before, after, time);
      return null;
    } catch (BadRecordException e) {
      effects.rollBackTo(savepoint);
      return e;
    }
  }
}
