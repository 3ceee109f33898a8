package io.tenon.connect.core.join;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.failure.BadRecordException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One row on its way through a join. */
final class LookupRequest {
  /** The row to join. A tombstone, a delete and a truncate have none. */
  @Nullable Object row;

  /** What the record tells of its former row, if it is a change event of a row. */
  @Nullable BeforeImage beforeImage;

  /** The probe of a change event's whole former row, unless that has the new row's key. */
  @Nullable LookupRequest former;

  /** The key as it was first asked for. */
  Object @Nullable [] originalKey;

  /** The key that is still to be answered, or null once the outcome is settled. */
  Object @Nullable [] pendingKey;

  /** Until this time, in epoch milliseconds, a miss is not the answer. */
  long deadline;

  List<@Nullable Object[]> matches = List.of();

  /** What the matches hold, or null if the table was not asked. */
  LookupTable.@Nullable Signature signature;

  @Nullable BadRecordException rejection;

  void start(Object ofRow, Object @Nullable [] withKey) {
    row = ofRow;
    pendingKey = withKey;
    originalKey = withKey;
  }

  /** Lets go of the rows that were found, and returns how many they were. */
  int releaseMatches() {
    int count = matches.size() + (former == null ? 0 : former.releaseMatches());
    matches = List.of();
    return count;
  }

  void reject(BadRecordException cause) {
    rejection = cause;
    pendingKey = null;
  }
}
