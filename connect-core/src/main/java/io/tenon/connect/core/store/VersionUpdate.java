package io.tenon.connect.core.store;

import io.tenon.connect.core.table.Table;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** What a transaction stores in the {@link VersionStore}, together with its rows. */
public record VersionUpdate(List<Cursors> cursors, List<Deletes> deletes) {
  public static final VersionUpdate NONE = new VersionUpdate(List.of(), List.of());

  /** The cursors of one table that have moved. */
  public record Cursors(Table table, List<VersionStore.Entry> entries) {}

  /**
   * The deletes of one table. The transaction holds only if no other has stored a marker for one of
   * its keys since the summary was read.
   *
   * @param ids of all the keys that the transaction changes
   * @param markers the states to store, by id
   * @param highest the highest version among them
   */
  public record Deletes(
      Table table,
      DeleteMarkerStore.Summary seen,
      Supplier<Collection<String>> ids,
      Map<String, String> markers,
      String highest) {}

  public boolean isEmpty() {
    return cursors.isEmpty() && deletes.isEmpty();
  }
}
