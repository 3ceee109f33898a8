package io.tenon.connect.core.sink;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.table.RowShape;
import io.tenon.connect.core.table.Step;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Merges the changes to one table whose rows do not affect one another.
 *
 * <p>A change replaces an earlier one of its key only if it leaves no trace of it, so that the row
 * is the same whether or not the database would have taken the earlier one. Values are never mixed
 * from two records. What remains of a key is written in rounds: its delete, then each write in
 * turn.
 */
final class KeyedChanges {
  private static final int DELETES = 0;
  private static final int MAX_SHAPES_IN_ROUND = 8;

  private final Map<Object, Link> lastOfKey = new LinkedHashMap<>();

  private record Link(Change change, @Nullable Link previous, int round) {}

  /** Returns how many writes the change's key now has. */
  int add(Change change) {
    return lastOfKey.compute(requireNonNull(change.key()), (key, last) -> append(last, change))
        .round;
  }

  List<Step> steps() {
    List<Map<RowShape, List<Change>>> rounds = new ArrayList<>();
    for (Link last : lastOfKey.values()) {
      for (Link link = last; link != null; link = link.previous) {
        while (rounds.size() <= link.round) {
          rounds.add(new LinkedHashMap<>());
        }
        rounds
            .get(link.round)
            .computeIfAbsent(link.change.shape(), shape -> new ArrayList<>())
            .add(link.change);
      }
    }
    return rounds.stream().flatMap(round -> stepsOf(round.values()).stream()).toList();
  }

  private static List<Step> stepsOf(Collection<List<Change>> byShape) {
    return byShape.size() > MAX_SHAPES_IN_ROUND
        ? SparseUpserts.steps(byShape)
        : byShape.stream().map(alike -> Change.step(alike, Step.Order.ANY)).toList();
  }

  private static Link append(@Nullable Link last, Change change) {
    if (change.kind() == Step.Kind.DELETE) {
      return new Link(change, null, DELETES);
    }
    Link previous = last;
    while (previous != null && replaces(change.shape(), previous)) {
      previous = previous.previous;
    }
    return new Link(change, previous, (previous == null ? DELETES : previous.round) + 1);
  }

  private static boolean replaces(RowShape later, Link earlier) {
    // A delete also resets the columns that no record mentions, and may cascade.
    if (earlier.round == DELETES) {
      return false;
    }
    RowShape shape = earlier.change.shape();
    boolean mayCreateRow = earlier.round == DELETES + 1 && shape.unchanged().isEmpty();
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
