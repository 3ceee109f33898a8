package io.tenon.connect.core.sink.foreignkey;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.sink.foreignkey.TableTies.KeyEnd;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.sink.mapping.TargetTable;
import io.tenon.connect.core.store.TableStore;
import io.tenon.connect.core.table.ForeignKeyConstraint;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.time.Timer;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the changes that a foreign key would refuse, with one query for many changes. It asks only
 * about tables in which the database has refused a change, so a key that the session does not
 * enforce holds nothing back. It remembers the obstacles that it has found, until this task removes
 * them or it is time to ask again.
 */
final class KeyProbe {
  private static final Duration SHORTEST_MEMORY = Duration.ofMillis(40);
  private static final Duration LONGEST_MEMORY = Duration.ofSeconds(1);

  /** Asking again takes up to about this fraction of the writer's time. */
  private static final int DUTY_DIVISOR = 4;

  private static final int MAX_PATIENCE = 1024;

  private final TableStore store;
  private final Clock clock;
  private final Timer memory;

  /** The tables in which the database has refused a change. */
  private final Map<String, Suspicion> enforcing = new HashMap<>();

  private final Map<ForeignKeyConstraint, Set<Object>> missingParents = new HashMap<>();
  private final Map<ForeignKeyConstraint, Set<Object>> withChildren = new HashMap<>();

  /** The foreign keys that have children, whatever their parents. */
  private final Map<ForeignKeyConstraint, Boolean> inUse = new HashMap<>();

  private long lastWrite;
  private long spentNanos;

  /**
   * For how many more rounds a table's parents are asked for. A source's order soon makes that
   * needless, but a refusal costs a whole transaction, so each doubles the patience.
   */
  private static final class Suspicion {
    int patience = 2;
    int roundsLeft;
  }

  KeyProbe(TableStore store, Clock clock) {
    this.store = store;
    this.clock = clock;
    memory = new Timer(clock);
    lastWrite = clock.nanoTime();
  }

  /**
   * The database has refused a change of this table. Returns false if its rows are being asked
   * about already.
   */
  boolean startAsking(TableTies ties) {
    Suspicion suspicion = enforcing.computeIfAbsent(ties.table.name(), first -> new Suspicion());
    if (suspicion.roundsLeft > 0) {
      return false;
    }
    suspicion.patience = Math.min(2 * suspicion.patience, MAX_PATIENCE);
    suspicion.roundsLeft = suspicion.patience;
    return true;
  }

  /**
   * Call this before each round. The longer nothing has been written, the less often it asks again.
   */
  void expire() {
    if (memory.isDue()) {
      forget();
      long idle = Math.min((clock.nanoTime() - lastWrite) / DUTY_DIVISOR, LONGEST_MEMORY.toNanos());
      memory.dueIn(SHORTEST_MEMORY.plusNanos(Math.max(idle, DUTY_DIVISOR * spentNanos)));
      spentNanos = 0;
    }
  }

  void forget() {
    missingParents.clear();
    withChildren.clear();
    inUse.clear();
  }

  /** Asks about every row that these records need and that is not known to be an obstacle. */
  void ask(List<WaitingRecord> records) {
    long start = clock.nanoTime();
    Map<KeyEnd, Map<Object, TableChange>> parents = new HashMap<>();
    Map<KeyEnd, Map<Object, TableChange>> children = new HashMap<>();
    for (WaitingRecord record : records) {
      for (WaitingChange change : record.changes) {
        if (change.truncates()) {
          askAboutTruncate(change);
        } else if (asksAbout(change)) {
          collect(change, parents, children);
        }
      }
    }
    parents.forEach(this::askForParents);
    children.forEach(this::askForChildren);
    parents.keySet().stream().map(end -> end.key().child()).distinct().forEach(this::countRound);
    spentNanos += clock.nanoTime() - start;
  }

  /**
   * The change's foreign keys whose parent is missing. A row that refers to itself brings its own
   * parent.
   */
  List<KeyEnd> missingParents(WaitingChange change) {
    List<KeyEnd> missing = List.of();
    for (int i = 0; i < change.parents().length; i++) {
      KeyEnd end = change.ties().toParents.get(i);
      if (contains(missingParents, end, change.parents()[i]) && !refersToItself(change, i)) {
        missing =
            missing.isEmpty()
                ? List.of(end)
                : Stream.concat(missing.stream(), Stream.of(end)).toList();
      }
    }
    return missing;
  }

  /** The foreign keys by which children keep the change's row from being deleted. */
  List<KeyEnd> remainingChildren(WaitingChange change) {
    if (change.truncates()) {
      return cascadesOf(change).filter(end -> inUse.getOrDefault(end.key(), false)).toList();
    }
    return change.deletes() && !withChildren.isEmpty()
        ? change.ties().fromChildren.stream()
            .filter(
                end -> !cascades(end, change) && contains(withChildren, end, change.change().key()))
            .toList()
        : List.of();
  }

  /** The change is about to be written, which removes the obstacles that it may have been. */
  void willWrite(WaitingChange change) {
    for (KeyEnd end : change.ties().fromChildren) {
      Set<Object> missing = missingParents.get(end.key());
      if (missing != null && !missing.isEmpty() && !change.deletes()) {
        missing.remove(change.asParent(end));
      }
    }
  }

  /** Changes of this table have been written, so its parents may have lost their last children. */
  void wrote(TableTies ties) {
    ties.toParents.forEach(end -> withChildren.remove(end.key()));
    ties.toParents.forEach(end -> inUse.remove(end.key()));
    lastWrite = clock.nanoTime();
  }

  private boolean asksAbout(WaitingChange change) {
    Suspicion suspicion = enforcing.get(change.ties().table.name());
    if (!change.deletes()) {
      return suspicion != null && suspicion.roundsLeft > 0;
    }
    return suspicion != null || (change.keyChange() != null && change.ties().cascadesToChildren);
  }

  private void countRound(String child) {
    Suspicion suspicion = requireNonNull(enforcing.get(child));
    boolean lacksParents =
        missingParents.entrySet().stream()
            .anyMatch(each -> each.getKey().child().equals(child) && !each.getValue().isEmpty());
    suspicion.roundsLeft = lacksParents ? suspicion.patience : suspicion.roundsLeft - 1;
  }

  private void collect(
      WaitingChange change,
      Map<KeyEnd, Map<Object, TableChange>> parents,
      Map<KeyEnd, Map<Object, TableChange>> children) {
    for (int i = 0; i < change.parents().length; i++) {
      KeyEnd end = change.ties().toParents.get(i);
      Object parent = change.parents()[i];
      if (parent != null && !contains(missingParents, end, parent)) {
        parents.computeIfAbsent(end, first -> new HashMap<>()).putIfAbsent(parent, change.change());
      }
    }
    Object key = change.deletes() ? change.change().key() : null;
    for (KeyEnd end : key == null ? List.<KeyEnd>of() : change.ties().fromChildren) {
      if (!cascades(end, change) && !contains(withChildren, end, key)) {
        children.computeIfAbsent(end, first -> new HashMap<>()).putIfAbsent(key, change.change());
      }
    }
  }

  private void askAboutTruncate(WaitingChange truncate) {
    cascadesOf(truncate)
        .forEach(end -> inUse.computeIfAbsent(end.key(), store.foreignKeys()::hasChildren));
  }

  private void askForParents(KeyEnd end, Map<Object, TableChange> byParent) {
    List<Object[]> values =
        byParent.entrySet().stream()
            .map(
                parent ->
                    parent.getKey() instanceof Long number
                        ? new Object[] {number}
                        : end.valuesIn(parent.getValue().row()))
            .toList();
    remember(missingParents, end, byParent, store.foreignKeys().withoutParent(end.key(), values));
  }

  private void askForChildren(KeyEnd end, Map<Object, TableChange> byKey) {
    remember(withChildren, end, byKey, findChildren(end, List.copyOf(byKey.values())));
  }

  /** Returns the indexes of the changes whose rows have children. The changes are of one table. */
  BitSet findChildren(KeyEnd end, List<TableChange> changes) {
    TargetTable target = changes.get(0).target();
    int[] key = target.key().stream().mapToInt(Integer::intValue).toArray();
    return store
        .foreignKeys()
        .withChildren(
            end.key(),
            target.key().stream().map(target.table().columnNames()::get).toList(),
            changes.stream().map(change -> TableTies.valuesIn(change.row(), key)).toList());
  }

  /**
   * Returns the indexes of the changes whose rows, as their children refer to them, are not stored.
   */
  BitSet findAbsent(KeyEnd fromChild, List<TableChange> changes) {
    return store
        .foreignKeys()
        .withoutParent(
            fromChild.key(),
            changes.stream().map(change -> fromChild.valuesIn(change.row())).toList());
  }

  private static void remember(
      Map<ForeignKeyConstraint, Set<Object>> obstacles,
      KeyEnd end,
      Map<Object, TableChange> asked,
      BitSet found) {
    List<Object> identities = List.copyOf(asked.keySet());
    found.stream()
        .forEach(
            index ->
                obstacles
                    .computeIfAbsent(end.key(), first -> new HashSet<>())
                    .add(identities.get(index)));
  }

  private static boolean contains(
      Map<ForeignKeyConstraint, Set<Object>> obstacles, KeyEnd end, @Nullable Object identity) {
    Set<Object> known = identity == null || obstacles.isEmpty() ? null : obstacles.get(end.key());
    return known != null && known.contains(identity);
  }

  /**
   * The delete of a changed key is written as an update of the key, where that cascades and the new
   * key is known. Otherwise it must not cascade, since the source has kept the children.
   */
  private static boolean cascades(KeyEnd end, WaitingChange delete) {
    return delete.keyChange() == null
        ? end.key().cascadesDeletes()
        : end.key().cascadesUpdates() && delete.change().otherKey() != null;
  }

  /**
   * A source's truncate changes no other table, so the target's must not cascade. A truncate with a
   * version may be a repeated one, which leaves the parents of all children.
   */
  private static Stream<KeyEnd> cascadesOf(WaitingChange truncate) {
    return truncate.change().version() != null
        ? Stream.empty()
        : truncate.ties().fromChildren.stream()
            .filter(
                end ->
                    end.key().cascadesDeletes() && !end.key().child().equals(end.key().parent()));
  }

  private static boolean refersToItself(WaitingChange change, int parent) {
    KeyEnd own = change.ties().toParents.get(parent);
    return own.cyclic()
        && change.ties().fromChildren.stream()
            .anyMatch(
                end ->
                    end.key().equals(own.key())
                        && Objects.equals(change.parents()[parent], change.asParent(end)));
  }
}
