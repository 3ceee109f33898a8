package io.tenon.connect.sql.execution;

import org.jspecify.annotations.Nullable;

/**
 * A step of a fragment. It computes, and passes its results to the next operator at once. It leaves
 * every lasting effect to the {@link EffectLog}, so a {@code BadRecordException} changes nothing.
 */
@FunctionalInterface
public interface Operator {
  /**
   * Takes a stream's row, as {@code after}, or a change of one key of a table. At least one of the
   * rows is present. No operator modifies a row that it is given.
   *
   * @param time the event time of the change, for a delete, which has no row to carry it
   */
  void process(
      @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after, long time);
}
