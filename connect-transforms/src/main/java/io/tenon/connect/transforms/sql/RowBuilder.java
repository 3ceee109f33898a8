package io.tenon.connect.transforms.sql;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Names;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Makes the row that a list of items describes. */
interface RowBuilder {
  /** Null for a map. */
  @Nullable Schema schema();

  /** With {@code forgiving}, an item that cannot be computed is null. */
  Object build(Input input, boolean forgiving);

  static @Nullable Object evaluate(Evaluator code, Input input, boolean forgiving) {
    try {
      return code.evaluate(input);
    } catch (BadRecordException e) {
      if (forgiving) {
        return null;
      }
      throw e;
    }
  }

  static String clash(String name) {
    return "the result would have two fields "
        + Names.quote(name)
        + "; give one another name with AS";
  }
}
