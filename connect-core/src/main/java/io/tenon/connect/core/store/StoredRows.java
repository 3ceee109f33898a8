package io.tenon.connect.core.store;

import io.tenon.connect.core.table.Table;
import java.math.BigInteger;
import java.util.BitSet;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads back rows that an {@link AppendStore} has stored. A row has an element for each column of
 * its table. A value that was read is opaque, and can only be inserted into its own column again.
 */
public interface StoredRows {
  /**
   * The row with a key's highest version.
   *
   * @param bytes the size of the values that were read
   */
  @SuppressWarnings("ArrayRecordComponent") // Rows are never compared.
  record Newest(Object version, boolean deleted, @Nullable Object[] values, long bytes) {}

  /** The columns whose values a source may leave out as unchanged. */
  BitSet largeColumns(Table table);

  /**
   * For each of these rows, the newest row with the same key, or null. Only these columns are read.
   */
  List<@Nullable Newest> newest(Table table, List<@Nullable Object[]> keys, BitSet columns);

  /** Records the deletes of changed keys with their rows, by id. An id keeps its first row. */
  void save(Table table, Map<String, @Nullable Object[]> rows);

  /** The large values of the deleted row, for each of these ids that has been recorded. */
  Map<String, Newest> saved(Table table, Collection<String> ids);

  /**
   * What a table holds of one partition's {@linkplain Table#ROW_ID row ids}, at one moment.
   *
   * @param highestVersion of any row or delete, or -1
   * @param ids for the {@link ByValue#digest} of each row that was looked for, the lowest ids of
   *     the rows that equal it, in rising order. The caller may change the queues
   */
  record Matches(long highestVersion, Map<String, Deque<Object>> ids) {}

  ByValue byValue();

  /** Finds the rows of a table whose source has no key. */
  interface ByValue {
    /** Equal for two coerced rows exactly if they are equal in these columns. */
    String digest(Table table, BitSet columns, @Nullable Object[] row);

    /**
     * Looks for rows of the partition with this first id that equal the given rows in these
     * columns.
     */
    Matches equalTo(Table table, BigInteger firstId, BitSet columns, LazyRows rows);

    /**
     * Deletes the rows of the partition with this first id whose versions are lower than this one.
     */
    void deleteBefore(Table table, BigInteger firstId, long version);
  }
}
