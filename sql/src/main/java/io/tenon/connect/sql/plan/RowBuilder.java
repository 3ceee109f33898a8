package io.tenon.connect.sql.plan;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.sql.eval.EvaluationContext;
import io.tenon.connect.sql.eval.Evaluator;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Builds the output row of a list of items. */
interface RowBuilder {
  /** Returns the schema of the rows, or null if they are maps. */
  @Nullable Schema schema();

  /**
   * If {@code nullOnError} is set, an item that cannot be computed is null and not a bad record.
   */
  Object build(EvaluationContext context, boolean nullOnError);

  static @Nullable Object evaluate(
      Evaluator evaluator, EvaluationContext context, boolean nullOnError) {
    try {
      return evaluator.evaluate(context);
    } catch (BadRecordException e) {
      if (nullOnError) {
        return null;
      }
      throw e;
    }
  }
}
