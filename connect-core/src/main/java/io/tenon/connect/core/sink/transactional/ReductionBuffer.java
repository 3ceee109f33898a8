package io.tenon.connect.core.sink.transactional;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.sink.mapping.PreAggregator;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.sink.mapping.TargetTable;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.table.RowShape;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Reduces the changes to one table by key. This is where records are merged. The table's rows must
 * not affect one another.
 *
 * <p>A change replaces an earlier one of its key only if it overwrites everything that the earlier
 * one wrote. The row is then the same whether or not the database would have accepted the earlier
 * change. Only {@link PreAggregator} mixes the values of two records. The changes that remain are
 * written in rounds: first the deletes, then each key's first remaining change, then its second,
 * and so on.
 */
final class ReductionBuffer {
  private static final int DELETES = 0;
  private static final int MAX_SHAPES_IN_ROUND = 8;

  private final Map<Object, KeyHistory> lastOfKey = new LinkedHashMap<>();
  private final TargetTable target;
  private final boolean hasFunctions;

  private record KeyHistory(TableChange change, @Nullable KeyHistory previous, int round) {
    static KeyHistory after(@Nullable KeyHistory previous, TableChange change) {
      int first = change.kind() == StatementBatch.Kind.DELETE ? DELETES : DELETES + 1;
      return new KeyHistory(change, previous, previous == null ? first : previous.round + 1);
    }

    boolean deletes() {
      return change.kind() == StatementBatch.Kind.DELETE;
    }
  }

  private record WriteRound(Map<StatementBatch.Kind, Map<RowShape, List<TableChange>>> byKind) {}

  ReductionBuffer(TargetTable target) {
    this.target = target;
    hasFunctions = !target.mergeSpec().functions().isEmpty();
  }

  /** Returns how many writes the change's key now has. */
  int add(TableChange change) {
    return lastOfKey.compute(requireNonNull(change.key()), (key, last) -> append(last, change))
        .round;
  }

  List<StatementBatch> batches() {
    List<KeyHistory> lasts = new ArrayList<>(lastOfKey.values());
    lasts.sort(Comparator.comparingLong(history -> rank(requireNonNull(history.change.key()))));
    List<WriteRound> rounds = new ArrayList<>();
    for (KeyHistory last : lasts) {
      for (KeyHistory history = last; history != null; history = history.previous) {
        while (rounds.size() <= history.round) {
          rounds.add(new WriteRound(new EnumMap<>(StatementBatch.Kind.class)));
        }
        rounds
            .get(history.round)
            .byKind
            .computeIfAbsent(history.change.kind(), kind -> new LinkedHashMap<>())
            .computeIfAbsent(history.change.shape(), shape -> new ArrayList<>())
            .add(history.change);
      }
    }
    return rounds.stream()
        .flatMap(round -> round.byKind.values().stream())
        .flatMap(byShape -> batchesOf(byShape.values()).stream())
        .toList();
  }

  /**
   * In key order a database walks its index once, which saves up to a third of its work. Tasks that
   * add to the same rows also need a common order in which to lock them, or they would deadlock.
   */
  private long rank(Object key) {
    if (key instanceof Long number) {
      return number;
    }
    return hasFunctions ? key.hashCode() : 0;
  }

  private static List<StatementBatch> batchesOf(Collection<List<TableChange>> byShape) {
    return byShape.size() > MAX_SHAPES_IN_ROUND
        ? SparseUpserts.batches(byShape)
        : byShape.stream()
            .map(alike -> TableChange.toBatch(alike, StatementBatch.Order.ANY))
            .toList();
  }

  private KeyHistory append(@Nullable KeyHistory last, TableChange change) {
    boolean deletes = change.kind() == StatementBatch.Kind.DELETE;
    if (last == null || (deletes && change.version() == null)) {
      return KeyHistory.after(null, change);
    } else if (last.deletes()) {
      return KeyHistory.after(last, change);
    }
    OptionalInt order = order(change, last.change);
    if (order.isEmpty()) {
      return KeyHistory.after(last, change);
    } else if (order.getAsInt() < 0) {
      return last;
    }
    return hasFunctions && !deletes ? aggregated(last, change) : replacing(last, change);
  }

  private KeyHistory aggregated(KeyHistory last, TableChange change) {
    TableChange both = target.preAggregator().aggregate(last.change, change);
    return both == null ? KeyHistory.after(last, change) : KeyHistory.after(last.previous, both);
  }

  /**
   * A delete is never replaced: it also resets the columns that no record mentions, and may
   * cascade.
   */
  private KeyHistory replacing(KeyHistory last, TableChange change) {
    KeyHistory previous = last;
    while (previous != null
        && !previous.deletes()
        && order(change, previous.change).orElse(-1) >= 0
        && (change.kind() == StatementBatch.Kind.DELETE || replaces(change.shape(), previous))) {
      previous = previous.previous;
    }
    return KeyHistory.after(previous, change);
  }

  /**
   * Compares the versions of two changes. The result is empty if only the database can compare
   * them.
   */
  private OptionalInt order(TableChange later, TableChange earlier) {
    Object version = later.version();
    return version == null
        ? OptionalInt.of(0)
        : target
            .table()
            .columns()
            .get(target.mergeSpec().version())
            .compare(version, requireNonNull(earlier.version()));
  }

  private static boolean replaces(RowShape later, KeyHistory earlier) {
    RowShape shape = earlier.change.shape();
    boolean mayCreateRow =
        (earlier.previous == null || earlier.previous.deletes()) && shape.unchanged().isEmpty();
    if (mayCreateRow && !(later.nulled().isEmpty() && later.unchanged().isEmpty())) {
      return false;
    }
    if (later.equals(shape)) {
      return true;
    }
    BitSet traces = (BitSet) shape.written().clone();
    traces.or(shape.nulled());
    traces.andNot(later.written());
    traces.andNot(later.nulled());
    return traces.isEmpty();
  }
}
