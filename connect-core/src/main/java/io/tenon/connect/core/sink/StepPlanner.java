package io.tenon.connect.core.sink;

import io.tenon.connect.core.table.Step;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Arranges changes into few steps that give the tables what one change at a time would. */
final class StepPlanner {
  /** Each write of a row within a transaction walks past all its earlier versions. */
  private static final int MAX_WRITES_OF_KEY = 256;

  private final Set<Target> seen = new HashSet<>();
  private final Map<Target, KeyedChanges> merging = new HashMap<>();
  // Sorted, so that two tasks lock tables in the same order.
  private final Map<String, KeyedChanges> merged = new TreeMap<>();
  private final List<Change> ordered = new ArrayList<>();
  private final Map<Object, Integer> orderedWrites = new HashMap<>();
  private final boolean keepsChanges;
  private final List<Change> kept = new ArrayList<>();
  private boolean full;

  /** Changes are kept as they came if some may yet have to be left out. */
  StepPlanner(boolean keepsChanges) {
    this.keepsChanges = keepsChanges;
  }

  List<Change> keptChanges() {
    return kept;
  }

  void add(Change change) {
    if (keepsChanges) {
      kept.add(change);
    }
    KeyedChanges keyed = merging.get(change.target());
    if (keyed == null && seen.add(change.target())) {
      keyed = meet(change.target());
    }
    if (keyed == null) {
      ordered.add(change);
      full |=
          change.key() != null
              && orderedWrites.merge(change.key(), 1, Integer::sum) >= MAX_WRITES_OF_KEY;
    } else {
      full |= keyed.add(change) >= MAX_WRITES_OF_KEY;
    }
  }

  /** Whether further changes had better go to another transaction. */
  boolean isFull() {
    return full;
  }

  List<Step> steps() {
    List<Step> steps = new ArrayList<>();
    merged.values().forEach(keyed -> steps.addAll(keyed.steps()));
    int start = 0;
    for (int end = 1; end <= ordered.size(); end++) {
      if (end == ordered.size() || !isAlike(ordered.get(start), ordered.get(end))) {
        List<Change> run = ordered.subList(start, end);
        steps.add(Change.step(run, order(run)));
        start = end;
      }
    }
    return steps;
  }

  /**
   * Starts to merge a table's changes, unless their order matters. Once both ends of a foreign key
   * have been met it matters for both; what was merged until then is written first.
   */
  private @Nullable KeyedChanges meet(Target target) {
    Set<String> related = target.table().relatedTables();
    List<Target> tied =
        seen.stream()
            .filter(other -> related.contains(other.table().name()) || isOtherModeOf(target, other))
            .toList();
    tied.forEach(merging::remove);
    if (!tied.isEmpty() || !target.upserts() || !target.hasPlainKey() || target.rowsInteract()) {
      return null;
    }
    KeyedChanges keyed = new KeyedChanges(target);
    merging.put(target, keyed);
    merged.put(target.table().name(), keyed);
    return keyed;
  }

  /** Plain records may be inserted into a table that change events are applied to. */
  private static boolean isOtherModeOf(Target target, Target other) {
    return !other.equals(target) && other.table().name().equals(target.table().name());
  }

  private static boolean isAlike(Change a, Change b) {
    return a.target().equals(b.target()) && a.kind() == b.kind() && a.shape().equals(b.shape());
  }

  private static Step.Order order(List<Change> run) {
    Change first = run.get(0);
    Target target = first.target();
    // A foreign key is checked when its statement ends, so one would let a child precede its
    // parent.
    if (target.table().relatedTables().contains(target.table().name())) {
      return Step.Order.ONE_BY_ONE;
    }
    if (first.kind() != Step.Kind.UPSERT && first.kind() != Step.Kind.UPDATE) {
      return Step.Order.KEPT;
    }
    Set<Object> keys = new HashSet<>();
    boolean distinct = target.hasPlainKey() && run.stream().map(Change::key).allMatch(keys::add);
    return distinct ? Step.Order.KEPT : Step.Order.ONE_BY_ONE;
  }
}
