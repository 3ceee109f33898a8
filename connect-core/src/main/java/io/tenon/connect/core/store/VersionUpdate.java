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
   * The deletes of one table. The transaction may commit only if no other transaction has stored a
   * marker for one of its keys since the summary was read.
   *
   * @param ids the ids of all the keys that the transaction changes
   * @param markers the markers to store, by id
   * @param highest the highest version among the markers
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
