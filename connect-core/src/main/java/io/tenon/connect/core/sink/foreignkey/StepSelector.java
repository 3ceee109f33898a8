package io.tenon.connect.core.sink.foreignkey;

import io.tenon.connect.core.sink.foreignkey.WaitingChange.RowId;
import io.tenon.connect.core.sink.foreignkey.WaitingRecord.Obstacle;
import io.tenon.connect.core.sink.foreignkey.WriteStep.Purpose;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses what one round writes of one queue, and notes the obstacle of each record that it leaves.
 * A row's changes keep their order. But a change that can be written replaces the earlier changes
 * of its row that cannot, whose parent may be gone for good.
 */
final class StepSelector {
  /** Each retry is a transaction, so this bounds how long they can delay other work. */
  private static final int MAX_RETRIES = 64;

  private final KeyProbe probe;
  private final long nowNanos;
  private final List<WriteStep> steps = new ArrayList<>();

  /** The records that have been left so far, by their rows. */
  private final Map<RowId, List<WaitingRecord>> left = new HashMap<>();

  private final List<WaitingRecord> allLeft = new ArrayList<>();
  private final Set<WaitingRecord> replaced = new HashSet<>();
  private boolean tookPrevious = true;
  private int retries;

  private StepSelector(KeyProbe probe, long nowNanos) {
    this.probe = probe;
    this.nowNanos = nowNanos;
  }

  static List<WriteStep> select(
      List<WaitingRecord> queue, KeyProbe probe, SourceOrder order, long nowNanos) {
    // What follows a truncate is left for the next round, when the table's rows can be asked about.
    int end = 0;
    List<WaitingRecord> inOrder = new ArrayList<>();
    for (WaitingRecord record : queue) {
      record.obstacle = order.holdsBack(record) ? Obstacle.SOURCE_ORDER : null;
      if (record.obstacle == null) {
        inOrder.add(record);
      }
      end++;
      if (record.emptiesTable()) {
        break;
      }
    }
    probe.ask(inOrder);
    StepSelector selector = new StepSelector(probe, nowNanos);
    queue.subList(0, end).forEach(selector::consider);
    for (WaitingRecord later : queue.subList(end, queue.size())) {
      later.obstacle = Obstacle.EARLIER_CHANGE;
      later.isFirstOfRow = false;
    }
    return selector.steps;
  }

  private void consider(WaitingRecord record) {
    if (record.changes.isEmpty()) {
      // A skipped record goes with the one before it, which spares a transaction for its offset
      // alone.
      if (tookPrevious || record.needsReport()) {
        steps.add(WriteStep.of(Purpose.ORDINARY, record));
      }
      return;
    }
    if (record.truncates()) {
      considerTruncate(record);
      return;
    }
    List<WaitingRecord> earlier = earlierOfRows(record);
    record.isFirstOfRow = earlier.isEmpty();
    WaitingRecord previous = earlier.isEmpty() ? null : earlier.get(earlier.size() - 1);
    record.mayGoFirst =
        previous == null || (previous.mayGoFirst && previous.obstacle != Obstacle.SOURCE_ORDER);
    record.obstacle = obstacleTo(record);
    if (record.obstacle == null && !earlier.stream().allMatch(each -> mayReplace(record, each))) {
      record.obstacle = Obstacle.EARLIER_CHANGE;
    }
    tookPrevious = record.obstacle == null;
    if (tookPrevious) {
      take(record, earlier);
      return;
    }
    allLeft.add(record);
    for (WaitingChange change : record.changes) {
      leave(record, change.row());
      // If the target does not move the children to the new key, their own changes need it first.
      if (!(record.seemsOrphaned && record.obstacle == Obstacle.HAS_CHILDREN)) {
        leave(record, change.keyChange());
      }
    }
  }

  /** A truncate replaces all the earlier changes of its table that are left. */
  private void considerTruncate(WaitingRecord truncate) {
    List<WaitingRecord> earlier =
        allLeft.stream()
            .filter(record -> !replaced.contains(record))
            .filter(
                record ->
                    record.changes.stream().anyMatch(change -> change.ties().equals(truncate.home)))
            .toList();
    truncate.isFirstOfRow = earlier.isEmpty();
    // The changes that go before it in this round may fill the keys of a cycle again.
    truncate.isDetached &= steps.isEmpty();
    boolean replacesAll =
        earlier.stream()
            .flatMap(record -> record.changes.stream())
            .allMatch(change -> change.ties().equals(truncate.home));
    truncate.obstacle = replacesAll ? obstacleTo(truncate) : Obstacle.EARLIER_CHANGE;
    if (truncate.obstacle == null) {
      steps.add(
          new WriteStep(
              Purpose.RETRY,
              Stream.concat(earlier.stream(), Stream.of(truncate)).toList(),
              List.of(truncate.changes.get(0).change())));
    }
  }

  private void leave(WaitingRecord record, @Nullable RowId row) {
    if (row != null) {
      left.computeIfAbsent(row, first -> new ArrayList<>(1)).add(record);
    }
  }

  private List<WaitingRecord> earlierOfRows(WaitingRecord record) {
    for (WaitingChange change : left.isEmpty() ? List.<WaitingChange>of() : record.changes) {
      List<WaitingRecord> earlier = left.getOrDefault(change.keyChange(), left.get(change.row()));
      if (earlier != null) {
        return earlier;
      } else if (change.change().deletesAllRows()) {
        return left.values().iterator().next();
      }
    }
    return List.of();
  }

  private @Nullable Obstacle obstacleTo(WaitingRecord record) {
    if (record.obstacle == Obstacle.SOURCE_ORDER) {
      return Obstacle.SOURCE_ORDER;
    }
    for (WaitingChange change : record.changes) {
      if (!probe.missingParents(change).isEmpty()) {
        return Obstacle.MISSING_PARENT;
      } else if (!probe.remainingChildren(change).isEmpty()) {
        return Obstacle.HAS_CHILDREN;
      } else if (record.changes.size() > 1) {
        // A stage may have made a parent and its child of one record.
        probe.willWrite(change);
      }
    }
    boolean mayTry =
        record.refusal == null || (record.isDueForRetry(nowNanos) && retries < MAX_RETRIES);
    return mayTry ? null : Obstacle.REFUSED;
  }

  private void take(WaitingRecord record, List<WaitingRecord> earlier) {
    Purpose purpose = record.refusal == null ? Purpose.ORDINARY : Purpose.RETRY;
    retries += purpose == Purpose.RETRY ? 1 : 0;
    record.changes.forEach(probe::willWrite);
    if (earlier.isEmpty()) {
      steps.add(WriteStep.of(purpose, record));
      return;
    }
    WaitingChange later = record.changes.get(0);
    left.remove(later.row());
    replaced.addAll(earlier);
    steps.add(
        new WriteStep(
            purpose,
            Stream.concat(earlier.stream(), Stream.of(record)).toList(),
            Replacement.changes(
                earlier.stream().map(each -> each.changes.get(0)).toList(), later)));
  }

  private boolean mayReplace(WaitingRecord later, WaitingRecord earlier) {
    return later.changes.size() == 1
        && earlier.changes.size() == 1
        && earlier.replaceable
        && earlier.obstacle != Obstacle.SOURCE_ORDER
        && Replacement.isPossible(
            earlier.changes.get(0),
            probe.missingParents(earlier.changes.get(0)),
            later.changes.get(0));
  }
}
