package io.tenon.connect.core.sink.mapping;

import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.config.SinkOptions;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Fills the columns of a row that no field gives, such as its version. A store that replaces a row
 * by appending a newer one has further rules for keys and deletes, which are the default methods
 * here. A store that changes rows in place has none.
 */
public interface RowStamper {
  /** Makes the stamper for one table. */
  interface Factory {
    RowStamper of(TargetTable target, SinkOptions options);
  }

  /** Sets the columns in the row, and their bits in {@code mentioned}. */
  void stamp(BufferedRecord record, @Nullable Object[] row, BitSet mentioned);

  /**
   * Whether every change, a delete too, is a whole new row that can take nothing from a stored one.
   */
  default boolean replacesWholeRows() {
    return false;
  }

  /** Throws unless the table tells rows apart just as the records' keys do. */
  default void checkRecordKey(BufferedRecord record, BitSet fromKey, BitSet mentioned) {}

  /**
   * Throws unless the record gives every column by which the table finds the row to replace.
   *
   * @param trusted the columns whose values cannot be placeholders
   */
  default void requireIdentity(BufferedRecord record, BitSet mentioned, BitSet trusted) {}

  /** Throws if the table can take no delete. */
  default void requireDeletes() {}

  /** Turns a stamped row into the delete of that row. */
  default void markDeleted(@Nullable Object[] row) {}
}
