package io.tenon.connect.sql.aggregate;

import java.util.List;
import java.util.Map;

/**
 * The values of one aggregate of one group, each with the number of rows that have it. They lie in
 * a store, one entry for each value, so a group can have more of them than memory holds.
 */
public interface StoredMultiset {
  /** Changes the count of a value, and returns the new count. A value with none is removed. */
  long add(byte[] value, long difference);

  /** Returns up to {@code limit} values that sort after {@code value}, with their counts. */
  List<Map.Entry<byte[], Long>> after(byte[] value, int limit);
}
