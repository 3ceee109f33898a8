package io.tenon.connect.core.sink.transactional;

import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.mapping.LogVersions;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.store.TableStore;
import io.tenon.connect.core.store.VersionUpdate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * All that one transaction writes, other than offsets.
 *
 * @param ignored how many changes were left out, as older than a delete
 */
record TransactionPlan(List<StatementBatch> batches, VersionUpdate versions, int ignored) {
  /** Plans the changes that the planner was given, without those that are older than a delete. */
  static TransactionPlan of(
      BatchPlanner planner, SinkOptions options, TableStore store, LogVersions logVersions) {
    // Sorted, so that two tasks lock the tables' markers in the same order.
    Map<String, List<TableChange>> byTable = new TreeMap<>();
    for (TableChange change : planner.keptChanges()) {
      if (!change.truncates() && !change.target().hasNoKey()) {
        byTable.computeIfAbsent(tableOf(change), name -> new ArrayList<>()).add(change);
      }
    }
    Map<String, DeleteFilter> filters = new TreeMap<>();
    byTable.forEach(
        (name, changes) ->
            filters.put(name, new DeleteFilter(changes, options.versionField(), store.versions())));
    List<TableChange> admitted = new ArrayList<>();
    for (TableChange change : planner.keptChanges()) {
      DeleteFilter filter = filters.get(tableOf(change));
      if (filter == null || change.truncates() || filter.admits(change)) {
        admitted.add(change);
      }
    }
    int ignored = planner.keptChanges().size() - admitted.size();
    BatchPlanner remaining = planner;
    if (ignored > 0) {
      remaining = new BatchPlanner(false);
      admitted.forEach(remaining::add);
    }
    return new TransactionPlan(
        remaining.batches(),
        new VersionUpdate(
            logVersions.moved(), filters.values().stream().map(DeleteFilter::update).toList()),
        ignored);
  }

  boolean isEmpty() {
    return batches.isEmpty() && versions.isEmpty();
  }

  private static String tableOf(TableChange change) {
    return change.target().table().name();
  }
}
