package io.tenon.connect.core.sink;

import io.tenon.connect.core.table.Step;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Arranges changes into few steps that give the tables what one change at a time would. */
final class StepPlanner {
  private StepPlanner() {}

  static List<Step> plan(List<Change> changes) {
    Set<String> tables = new HashSet<>();
    Set<Target> targets = new HashSet<>();
    for (Change change : changes) {
      if (targets.add(change.target)) {
        tables.add(change.target.table().name());
      }
    }
    // Sorted, so that two tasks lock tables in the same order.
    Map<Target, KeyedChanges> merged = new LinkedHashMap<>();
    targets.stream()
        .filter(target -> isMergeable(target, tables))
        .sorted(Comparator.comparing(target -> target.table().name()))
        .forEach(target -> merged.put(target, new KeyedChanges(target)));
    List<Change> ordered = new ArrayList<>();
    for (Change change : changes) {
      KeyedChanges keyed = merged.get(change.target);
      if (keyed == null) {
        ordered.add(change);
      } else {
        keyed.add(change);
      }
    }
    List<Step> steps = new ArrayList<>();
    merged.values().forEach(keyed -> steps.addAll(keyed.steps()));
    addInOrder(ordered, steps);
    return steps;
  }

  private static boolean isMergeable(Target target, Set<String> tablesInBatch) {
    return target.upserts()
        && target.hasPlainKey()
        && !target.rowsInteract()
        && Collections.disjoint(target.table().relatedTables(), tablesInBatch);
  }

  /** One step for each run of like changes. */
  private static void addInOrder(List<Change> changes, List<Step> steps) {
    int start = 0;
    for (int end = 1; end <= changes.size(); end++) {
      if (end == changes.size() || !isAlike(changes.get(start), changes.get(end))) {
        Change first = changes.get(start);
        List<@Nullable Object[]> rows = new ArrayList<>(end - start);
        changes.subList(start, end).forEach(change -> rows.add(change.row));
        Target target = first.target;
        steps.add(
            new Step(
                target.table(), first.kind, first.shape, target.key(), rows, order(first, rows)));
        start = end;
      }
    }
  }

  private static boolean isAlike(Change a, Change b) {
    return a.target.equals(b.target) && a.kind == b.kind && a.shape.equals(b.shape);
  }

  private static Step.Order order(Change first, List<@Nullable Object[]> rows) {
    Target target = first.target;
    // A foreign key is checked when its statement ends, so one would let a child precede its
    // parent.
    if (target.table().relatedTables().contains(target.table().name())) {
      return Step.Order.ONE_BY_ONE;
    }
    if (first.kind != Step.Kind.UPSERT) {
      return Step.Order.KEPT;
    }
    Set<Object> keys = new HashSet<>();
    boolean distinct =
        target.hasPlainKey() && rows.stream().map(target::identity).allMatch(keys::add);
    return distinct ? Step.Order.KEPT : Step.Order.ONE_BY_ONE;
  }
}
