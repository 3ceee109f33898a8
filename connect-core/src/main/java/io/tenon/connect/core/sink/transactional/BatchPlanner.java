package io.tenon.connect.core.sink.transactional;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.sink.mapping.TargetTable;
import io.tenon.connect.core.store.StatementBatch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Arranges a transaction's changes into few statement batches, which leave the tables as applying
 * the changes one at a time would. Where a table's rows do not affect one another, its changes go
 * through a {@link ReductionBuffer}. All other changes keep their order.
 */
final class BatchPlanner {
  /**
   * Each write of a row within a transaction makes the database walk past all of the row's earlier
   * versions.
   */
  private static final int MAX_WRITES_OF_KEY = 256;

  /** Keeps a transaction short when many keys change, since each needs statements of its own. */
  private static final int MAX_BATCHES = 1_000;

  private final Set<TargetTable> seen = new HashSet<>();
  private final Map<TargetTable, ReductionBuffer> openReductions = new HashMap<>();
  // Sorted, so that two tasks lock tables in the same order.
  private final Map<String, ReductionBuffer> reductions = new TreeMap<>();
  private final List<TableChange> ordered = new ArrayList<>();
  private final Map<Object, Integer> orderedWrites = new HashMap<>();
  private final boolean keepsChanges;
  private final List<TableChange> kept = new ArrayList<>();
  private boolean full;

  /**
   * The batches up to the last half of a change of key. No later change may be written before them.
   */
  private final List<StatementBatch> closed = new ArrayList<>();

  /**
   * With {@code keepsChanges}, the planner also keeps the changes as they came, since a {@link
   * DeleteFilter} may yet drop some.
   */
  BatchPlanner(boolean keepsChanges) {
    this.keepsChanges = keepsChanges;
  }

  List<TableChange> keptChanges() {
    return kept;
  }

  void add(TableChange change) {
    if (keepsChanges) {
      kept.add(change);
    }
    if (change.record().keyChange() != null
        && (change.record().deletes || change.needsEarlierRow())) {
      addHalfOfKeyChange(change);
      return;
    }
    if (change.truncates()) {
      // No later change may be merged with an earlier one. They are faster in the next transaction.
      seen.add(change.target());
      openReductions.clear();
      full = true;
    }
    ReductionBuffer reduction = openReductions.get(change.target());
    if (reduction == null && seen.add(change.target())) {
      reduction = startReduction(change.target());
    }
    if (reduction == null) {
      ordered.add(change);
      full |=
          change.key() != null
              && orderedWrites.merge(change.key(), 1, Integer::sum) >= MAX_WRITES_OF_KEY;
    } else {
      full |= reduction.add(change) >= MAX_WRITES_OF_KEY;
    }
  }

  /** Whether further changes should go into another transaction. */
  boolean isFull() {
    return full;
  }

  List<StatementBatch> batches() {
    return Stream.concat(closed.stream(), openBatches().stream()).toList();
  }

  /** A half reads or moves the row of another key, so it keeps its place among all changes. */
  private void addHalfOfKeyChange(TableChange half) {
    closed.addAll(openBatches());
    closed.add(
        TableChange.toBatch(List.of(half), StatementBatch.Order.ONE_BY_ONE)
            .with(
                new StatementBatch.HalfOfKeyChange(
                    requireNonNull(half.record().keyChange()).id(),
                    half.otherKey(),
                    half.record().savesValues())));
    full |= closed.size() >= MAX_BATCHES;
    seen.clear();
    openReductions.clear();
    reductions.clear();
    ordered.clear();
  }

  private List<StatementBatch> openBatches() {
    List<StatementBatch> batches = new ArrayList<>();
    reductions.values().forEach(reduction -> batches.addAll(reduction.batches()));
    int start = 0;
    for (int end = 1; end <= ordered.size(); end++) {
      if (end == ordered.size() || !isAlike(ordered.get(start), ordered.get(end))) {
        List<TableChange> run = ordered.subList(start, end);
        batches.add(TableChange.toBatch(run, order(run)));
        start = end;
      }
    }
    return batches;
  }

  /**
   * Starts to reduce a table's changes, unless their order matters. Once the transaction has
   * changes for both ends of a foreign key, the order matters for both tables, and the changes that
   * were reduced until then are written first.
   */
  private @Nullable ReductionBuffer startReduction(TargetTable target) {
    Set<String> related = target.table().relatedTables();
    List<TargetTable> tied =
        seen.stream()
            .filter(other -> related.contains(other.table().name()) || isOtherModeOf(target, other))
            .toList();
    tied.forEach(openReductions::remove);
    if (!tied.isEmpty() || !target.upserts() || !target.hasPlainKey() || target.rowsInteract()) {
      return null;
    }
    ReductionBuffer reduction = new ReductionBuffer(target);
    openReductions.put(target, reduction);
    reductions.put(target.table().name(), reduction);
    return reduction;
  }

  /** Plain records may be inserted into a table that change events are applied to. */
  private static boolean isOtherModeOf(TargetTable target, TargetTable other) {
    return !other.equals(target) && other.table().name().equals(target.table().name());
  }

  private static boolean isAlike(TableChange a, TableChange b) {
    return a.target().equals(b.target()) && a.kind() == b.kind() && a.shape().equals(b.shape());
  }

  private static StatementBatch.Order order(List<TableChange> run) {
    TableChange first = run.get(0);
    TargetTable target = first.target();
    // A foreign key is checked when its statement ends, so a single statement would let a child row
    // precede its parent.
    if (target.table().relatedTables().contains(target.table().name())) {
      return StatementBatch.Order.ONE_BY_ONE;
    }
    if (first.kind() != StatementBatch.Kind.UPSERT && first.kind() != StatementBatch.Kind.UPDATE) {
      return StatementBatch.Order.KEPT;
    }
    Set<Object> keys = new HashSet<>();
    boolean distinct =
        target.hasPlainKey() && run.stream().map(TableChange::key).allMatch(keys::add);
    return distinct ? StatementBatch.Order.KEPT : StatementBatch.Order.ONE_BY_ONE;
  }
}
