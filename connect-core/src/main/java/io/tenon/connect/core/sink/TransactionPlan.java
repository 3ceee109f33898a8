package io.tenon.connect.core.sink;

import io.tenon.connect.core.table.Step;
import io.tenon.connect.core.table.TableStore;
import io.tenon.connect.core.table.VersionUpdate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * All that one transaction writes, other than offsets.
 *
 * @param ignored how many changes were left out, as older than a delete
 */
record TransactionPlan(List<Step> steps, VersionUpdate versions, int ignored) {
  /** Of the changes that the planner was given. */
  static TransactionPlan of(
      StepPlanner planner, SinkOptions options, TableStore store, LogVersions logVersions) {
    // Sorted, so that two tasks lock the tables' markers in the same order.
    Map<String, List<Change>> byTable = new TreeMap<>();
    for (Change change : planner.keptChanges()) {
      byTable.computeIfAbsent(tableOf(change), name -> new ArrayList<>()).add(change);
    }
    Map<String, DeleteFilter> filters = new TreeMap<>();
    byTable.forEach(
        (name, changes) ->
            filters.put(name, new DeleteFilter(changes, options.versionField(), store.versions())));
    List<Change> admitted = new ArrayList<>();
    for (Change change : planner.keptChanges()) {
      DeleteFilter filter = filters.get(tableOf(change));
      if (filter == null || filter.admits(change)) {
        admitted.add(change);
      }
    }
    int ignored = planner.keptChanges().size() - admitted.size();
    StepPlanner remaining = planner;
    if (ignored > 0) {
      remaining = new StepPlanner(false);
      admitted.forEach(remaining::add);
    }
    return new TransactionPlan(
        remaining.steps(),
        new VersionUpdate(
            logVersions.moved(), filters.values().stream().map(DeleteFilter::update).toList()),
        ignored);
  }

  boolean isEmpty() {
    return steps.isEmpty() && versions.isEmpty();
  }

  private static String tableOf(Change change) {
    return change.target().table().name();
  }
}
