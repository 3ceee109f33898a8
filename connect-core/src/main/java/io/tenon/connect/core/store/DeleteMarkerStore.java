package io.tenon.connect.core.store;

import io.tenon.connect.core.table.Table;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The version store of a database that removes deleted rows. It keeps a marker with the version of
 * each delete, so that an older change cannot bring the row back.
 */
public interface DeleteMarkerStore extends VersionStore {
  /**
   * Sums up a table's delete markers.
   *
   * @param revision rises with each transaction that stores markers
   * @param highest the highest version of any marker, or empty if the table never had a marker
   */
  record Summary(long revision, String highest) {}

  /** Reads the summary, and also removes some of the markers that have expired. */
  Summary summary(Table table);

  /** The stored marker for each of these ids that has one. */
  Map<String, String> markers(Table table, Collection<String> ids);

  /** Removes the markers that an earlier table of this name has left. */
  void forgetDeletes(Table table);

  /** For each coerced key, the coerced value of a column in its stored row, or null. */
  List<@Nullable Object> storedValues(
      Table table, List<Integer> key, int column, List<Object[]> keys);
}
