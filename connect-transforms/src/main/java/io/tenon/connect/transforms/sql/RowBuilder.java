package io.tenon.connect.transforms.sql;

import io.tenon.connect.core.failure.BadRecordException;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Makes the row that a list of items describes. */
interface RowBuilder {
  /** Null for a map. */
  @Nullable Schema schema();

  /** With {@code nullOnError}, an item that cannot be computed is null. */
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
