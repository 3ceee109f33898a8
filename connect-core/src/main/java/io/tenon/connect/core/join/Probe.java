package io.tenon.connect.core.join;

import io.tenon.connect.core.failure.BadRecordException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One record on its way through a join. */
final class Probe {
  /** The record's row, or null if the record passes unchanged. */
  @Nullable Object row;

  boolean enveloped;

  /** The key that is still to be answered, or null once the outcome is settled. */
  Object @Nullable [] key;

  /** Until this time, in epoch milliseconds, a miss is not the answer. */
  long deadline;

  List<@Nullable Object[]> matches = List.of();

  /** What the matches hold, or null if the table was not asked. */
  LookupTable.@Nullable Signature signature;

  @Nullable BadRecordException rejection;

  void reject(BadRecordException cause) {
    rejection = cause;
    key = null;
  }
}
