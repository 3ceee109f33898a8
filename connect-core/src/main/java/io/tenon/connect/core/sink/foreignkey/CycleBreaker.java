package io.tenon.connect.core.sink.foreignkey;

import io.tenon.connect.core.sink.foreignkey.TableTies.KeyEnd;
import io.tenon.connect.core.sink.foreignkey.WaitingRecord.Obstacle;
import io.tenon.connect.core.sink.foreignkey.WriteStep.Purpose;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.sink.watermark.SinkWatermark;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.table.ForeignKeyConstraint;
import io.tenon.connect.core.table.MergeSpec;
import io.tenon.connect.core.table.RowShape;
import io.tenon.connect.core.time.Clock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds steps for rows that wait for one another, as a department and its manager do in a snapshot.
 *
 * <ul>
 *   <li>If a key of the cycle may be null, a <i>provisional</i> write stores a new row with a null
 *       there, or sets the key of a row that is to be deleted to null. The record itself goes on
 *       waiting, so a crash loses nothing.
 *   <li>Otherwise a key of the cycle must be deferred, and the rows are written in one transaction.
 * </ul>
 */
final class CycleBreaker {
  private static final BitSet NONE = new BitSet();

  private final KeyProbe probe;
  private final Clock clock;

  private record ParentRow(ForeignKeyConstraint key, @Nullable Object identity) {}

  CycleBreaker(KeyProbe probe, Clock clock) {
    this.clock = clock;
    this.probe = probe;
  }

  List<WriteStep> steps(WaitingQueues queues, SinkWatermark watermark) {
    List<WaitingRecord> orphans = stuck(queues, Obstacle.MISSING_PARENT);
    List<WaitingRecord> inCycles = withWaitingParents(orphans);
    // The rest of a cycle may be waiting in another task, or be unread behind a full buffer.
    List<WaitingRecord> candidates = new ArrayList<>(inCycles);
    orphans.stream()
        .filter(
            record ->
                (!watermark.onlyTask() || watermark.blocked())
                    && record.sequence <= watermark.caughtUp())
        .forEach(candidates::add);
    List<WaitingRecord> deletes =
        stuck(queues, Obstacle.HAS_CHILDREN).stream()
            .filter(
                record ->
                    record.sequence <= watermark.caughtUp()
                        && record.isFirstOfRow
                        && !record.truncates())
            .toList();
    List<WaitingRecord> truncates =
        Stream.of(Obstacle.HAS_CHILDREN, Obstacle.REFUSED)
            .flatMap(obstacle -> stuck(queues, obstacle).stream())
            .filter(WaitingRecord::truncates)
            .toList();
    candidates.addAll(deletes);
    List<WriteStep> steps = new ArrayList<>(provisionalSteps(candidates));
    truncates.stream()
        .filter(record -> !record.isDetached)
        .flatMap(CycleBreaker::detach)
        .forEach(steps::add);
    if (!watermark.onlyTask()) {
      announceKeyChanges(queues).forEach(steps::add);
    }
    return steps.isEmpty()
        ? Stream.of(
                inCycles,
                deletes,
                truncates.stream().filter(record -> record.obstacle == Obstacle.REFUSED).toList())
            .flatMap(this::together)
            .toList()
        : steps;
  }

  /**
   * The step that removes the provisional row of a record that has turned out to be a true orphan,
   * if it has no children.
   */
  Stream<WriteStep> retract(WaitingChange write) {
    TableChange change = write.change();
    if (write.ties().fromChildren.stream()
        .anyMatch(end -> !probe.findChildren(end, List.of(change)).isEmpty())) {
      return Stream.empty();
    }
    return Stream.of(
        WriteStep.provisional(
            write.rewritten(
                StatementBatch.Kind.DELETE, keyShape(change, IntStream.empty()), change.row())));
  }

  boolean lacksParentInCycle(WaitingRecord record) {
    return record.changes.stream()
        .flatMap(change -> probe.missingParents(change).stream())
        .anyMatch(KeyEnd::cyclic);
  }

  /** Whether the record lacks a parent that can be written only in the same transaction. */
  boolean needsOneTransaction(WaitingRecord record) {
    return record.changes.stream()
        .anyMatch(
            change ->
                probe.missingParents(change).stream()
                    .anyMatch(
                        end -> end.cyclic() && end.key().deferred() && !isNullable(change, end)));
  }

  private static List<WaitingRecord> stuck(WaitingQueues queues, Obstacle obstacle) {
    return queues.stream()
        .filter(
            record ->
                record.obstacle == obstacle
                    && (record.truncates() || (record.mayGoFirst && !record.changes.isEmpty())))
        .filter(
            record ->
                record.changes.size() > 1
                    || record.home.toParents.stream().anyMatch(KeyEnd::cyclic))
        .toList();
  }

  /** Leaves out the records that lack a parent which none of the remaining records brings. */
  private List<WaitingRecord> withWaitingParents(List<WaitingRecord> records) {
    Map<ParentRow, List<WaitingRecord>> children = new HashMap<>();
    Map<ParentRow, Integer> brought = new HashMap<>();
    for (WaitingRecord record : records) {
      missingParents(record)
          .forEach(
              parent -> children.computeIfAbsent(parent, first -> new ArrayList<>()).add(record));
      broughtBy(record).forEach(parent -> brought.merge(parent, 1, Integer::sum));
    }
    Deque<ParentRow> absent = new ArrayDeque<>(children.keySet());
    absent.removeIf(brought::containsKey);
    Set<WaitingRecord> remaining = new LinkedHashSet<>(records);
    while (!absent.isEmpty()) {
      for (WaitingRecord child : children.getOrDefault(absent.remove(), List.of())) {
        if (remaining.remove(child)) {
          broughtBy(child)
              .filter(parent -> brought.merge(parent, -1, Integer::sum) == 0)
              .forEach(absent::add);
        }
      }
    }
    return List.copyOf(remaining);
  }

  private Stream<ParentRow> missingParents(WaitingRecord record) {
    return record.changes.stream()
        .flatMap(
            change ->
                probe.missingParents(change).stream()
                    .map(
                        end ->
                            new ParentRow(
                                end.key(),
                                change.parents()[change.ties().toParents.indexOf(end)])));
  }

  private static Stream<ParentRow> broughtBy(WaitingRecord record) {
    return record.changes.stream()
        .filter(change -> !change.deletes())
        .flatMap(
            change ->
                change.ties().fromChildren.stream()
                    .filter(KeyEnd::cyclic)
                    .map(end -> new ParentRow(end.key(), change.asParent(end))));
  }

  private List<WriteStep> provisionalSteps(List<WaitingRecord> candidates) {
    long now = clock.nanoTime();
    List<WriteStep> steps = new ArrayList<>();
    Map<KeyEnd, Map<WaitingRecord, TableChange>> newRows = new LinkedHashMap<>();
    for (WaitingRecord record : candidates) {
      // An update that changes its key ends with the new row, to which the old row's children move.
      WaitingChange change = record.changes.get(record.changes.size() - 1);
      TableChange provisional = record.isDueForRetry(now) ? provisional(change) : null;
      KeyEnd referred = change.referredBy().orElse(null);
      if (provisional != null && change.deletes()) {
        steps.add(WriteStep.provisional(provisional));
      } else if (provisional != null && referred != null) {
        newRows.computeIfAbsent(referred, first -> new LinkedHashMap<>()).put(record, provisional);
      }
    }
    newRows.forEach(
        (end, byRecord) -> {
          List<WaitingRecord> records = List.copyOf(byRecord.keySet());
          List<TableChange> rows = List.copyOf(byRecord.values());
          for (int index :
              probe
                  .findAbsent(end, records.stream().map(CycleBreaker::lastChange).toList())
                  .stream()
                  .toArray()) {
            records.get(index).hasProvisionalRow = true;
            steps.add(WriteStep.provisional(rows.get(index)));
          }
        });
    candidates.stream()
        .filter(record -> record.isDueForRetry(now))
        .forEach(record -> record.backOff(now));
    return steps;
  }

  /** Returns null unless nulls in the keys of a cycle are all that the change needs. */
  private @Nullable TableChange provisional(WaitingChange waiting) {
    if (!waiting.deletes()) {
      return withNulls(waiting, probe.missingParents(waiting));
    }
    List<KeyEnd> nulled =
        waiting.ties().toParents.stream()
            .filter(end -> end.cyclic() && isNullable(waiting, end))
            .toList();
    return !nulled.isEmpty() && probe.remainingChildren(waiting).stream().allMatch(KeyEnd::cyclic)
        ? withNulls(waiting, nulled)
        : null;
  }

  /** The provisional write that leaves these keys null, or null if the change can have none. */
  static @Nullable TableChange withNulls(WaitingChange waiting, List<KeyEnd> nulled) {
    TableChange change = waiting.change();
    MergeSpec merges = change.target().mergeSpec();
    boolean possible =
        waiting.deletes()
            ? merges.version() < 0 || change.version() != null
            : change.kind() == StatementBatch.Kind.UPSERT && change.shape().unchanged().isEmpty();
    if (!possible
        || !merges.functions().isEmpty()
        || !nulled.stream().allMatch(end -> end.cyclic() && isNullable(waiting, end))) {
      return null;
    }
    @Nullable Object[] row = change.row();
    int[] columns = nulled.stream().flatMapToInt(waiting.ties()::nullableColumns).toArray();
    IntStream.of(columns).forEach(column -> row[column] = null);
    return waiting.deletes()
        ? waiting.rewritten(
            StatementBatch.Kind.UPDATE, keyShape(change, IntStream.of(columns)), row)
        : waiting.rewritten(StatementBatch.Kind.INSERT_IF_ABSENT, change.shape(), row);
  }

  private Stream<WriteStep> together(List<WaitingRecord> records) {
    if (records.stream()
        .filter(record -> record.isFirstOfRow)
        .flatMap(record -> record.home.toParents.stream())
        .noneMatch(end -> end.cyclic() && end.key().deferred())) {
      return Stream.empty();
    }
    List<WaitingRecord> inOrder =
        records.stream()
            .filter(record -> record.isFirstOfRow)
            .sorted(
                Comparator.comparingInt(CycleBreaker::rankOf)
                    .thenComparingLong(record -> record.time))
            .toList();
    return Stream.of(
        new WriteStep(
            Purpose.TENTATIVE,
            inOrder,
            inOrder.stream()
                .flatMap(record -> record.changes.stream())
                .map(WaitingChange::change)
                .toList()));
  }

  /**
   * The delete of a changed key may wait for children that need the new key, whose create another
   * task holds back until that delete is recorded. So the delete is recorded before it is applied.
   */
  private Stream<WriteStep> announceKeyChanges(WaitingQueues queues) {
    List<WaitingRecord> deletes =
        queues.stream()
            .filter(record -> record.obstacle == Obstacle.HAS_CHILDREN && record.isFirstOfRow)
            .filter(record -> record.first().keyChange() != null && record.first().deletes)
            .filter(record -> record.changes.size() == 1 && !record.isDetached)
            .toList();
    deletes.forEach(record -> record.isDetached = true);
    return deletes.stream()
        .map(record -> WriteStep.provisional(Replacement.withoutEffect(record.changes.get(0))));
  }

  /** Before a truncate, the keys of its cycles are set to null in all the table's rows. */
  private static Stream<WriteStep> detach(WaitingRecord record) {
    WaitingChange truncate = record.changes.get(0);
    BitSet nulled = new BitSet();
    record.home.toParents.stream()
        .filter(KeyEnd::cyclic)
        .flatMapToInt(record.home::nullableColumns)
        .forEach(nulled::set);
    record.isDetached = true;
    RowShape shape = new RowShape(NONE, nulled, NONE, NONE);
    return nulled.isEmpty()
        ? Stream.empty()
        : Stream.of(
            WriteStep.provisional(
                truncate.rewritten(StatementBatch.Kind.TRUNCATE, shape, truncate.change().row())));
  }

  /** The keys that are not deferred want parents written first, and deleted last. */
  private static int rankOf(WaitingRecord record) {
    return record.changes.get(0).deletes()
        ? -record.home.immediateDepth
        : record.home.immediateDepth;
  }

  private static TableChange lastChange(WaitingRecord record) {
    return record.changes.get(record.changes.size() - 1).change();
  }

  private static boolean isNullable(WaitingChange change, KeyEnd end) {
    return change.ties().nullableColumns(end).findAny().isPresent();
  }

  /** The shape of a change that writes its key, its version and these columns. */
  private static RowShape keyShape(TableChange change, IntStream columns) {
    BitSet written = new BitSet();
    columns.forEach(written::set);
    change.target().key().forEach(written::set);
    if (change.version() != null) {
      written.set(change.target().mergeSpec().version());
    }
    return new RowShape(written, NONE, NONE, NONE);
  }
}
