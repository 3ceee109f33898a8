package io.tenon.connect.core.join;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.failure.BadRecordException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The state of one row's lookup, from its key to its matches. */
final class LookupRequest {
  /** The row to join. A tombstone, a delete and a truncate have none. */
  @Nullable Object row;

  /** What the record tells of its former row, if it is a change event of a row. */
  @Nullable BeforeImage beforeImage;

  /**
   * The request for a change event's former row. It is null unless that row is complete and has
   * another key than the new row.
   */
  @Nullable LookupRequest former;

  /** Kept so that the lookup can be repeated if the table's columns change. */
  Object @Nullable [] originalKey;

  /** The key that is still to be looked up, or null once the request is resolved. */
  Object @Nullable [] pendingKey;

  /** Until this time, in epoch milliseconds, a miss is retried. */
  long deadline;

  List<@Nullable Object[]> matches = List.of();

  /** The columns of the matches, or null if the table was not queried. */
  LookupTable.@Nullable Signature signature;

  @Nullable BadRecordException rejection;

  void start(Object ofRow, Object @Nullable [] withKey) {
    row = ofRow;
    pendingKey = withKey;
    originalKey = withKey;
  }

  /** Releases the matches, including the former row's, and returns how many there were. */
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
