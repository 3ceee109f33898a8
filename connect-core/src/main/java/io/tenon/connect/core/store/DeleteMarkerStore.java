package io.tenon.connect.core.store;

import io.tenon.connect.core.table.Table;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The versions of a database that removes deleted rows, and so must remember their deletes. */
public interface DeleteMarkerStore extends VersionStore {
  /**
   * Sums up a table's markers of deletes.
   *
   * @param revision rises with each transaction that stores markers
   * @param highest no marker has a version that sorts after it. It is empty if there never was one
   */
  record Summary(long revision, String highest) {}

  /** It also removes some of the markers that have expired. */
  Summary summary(Table table);

  /** The states of those of the ids that have a marker. */
  Map<String, String> markers(Table table, Collection<String> ids);

  /** Removes the markers that an earlier table of this name has left. */
  void forgetDeletes(Table table);

  /** For each coerced key, the coerced version of its stored row, or null. */
  List<@Nullable Object> storedVersions(
      Table table, List<Integer> key, int version, List<Object[]> keys);
}
