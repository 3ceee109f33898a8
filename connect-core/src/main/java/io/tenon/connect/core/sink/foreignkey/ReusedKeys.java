package io.tenon.connect.core.sink.foreignkey;

import io.tenon.connect.core.sink.foreignkey.TableTies.KeyEnd;
import io.tenon.connect.core.sink.foreignkey.WaitingChange.RowId;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Finds the creates whose key the target still has a row for. MySQL logs no event for a row that a
 * cascade deletes, so such a create may be the only sign of that. If it were written before the
 * delete that cascades, the new row would inherit the old row's children.
 */
final class ReusedKeys {
  private ReusedKeys() {}

  /** Marks the arriving records, which are not in the queues yet. */
  static void mark(List<WaitingRecord> arriving, WaitingQueues queues, KeyProbe probe) {
    if (arriving.stream().noneMatch(ReusedKeys::isCandidate)) {
      return;
    }
    Map<RowId, Boolean> willExist = new HashMap<>();
    queues.stream().forEach(record -> note(record, willExist));
    Map<KeyEnd, List<WaitingRecord>> unknown = new HashMap<>();
    for (WaitingRecord record : arriving) {
      if (isCandidate(record)) {
        WaitingChange create = record.changes.get(0);
        Boolean exists = willExist.get(create.row());
        if (exists != null) {
          record.reusesKey = exists;
        } else {
          create
              .referredBy()
              .ifPresent(
                  end -> unknown.computeIfAbsent(end, first -> new ArrayList<>()).add(record));
        }
      }
      note(record, willExist);
    }
    unknown.forEach(
        (end, records) -> {
          BitSet absent =
              probe.findAbsent(
                  end, records.stream().map(record -> record.changes.get(0).change()).toList());
          IntStream.range(0, records.size())
              .forEach(i -> records.get(i).reusesKey = !absent.get(i));
        });
  }

  private static boolean isCandidate(WaitingRecord record) {
    return record.first().mayFollowUnloggedDelete()
        && record.changes.size() == 1
        && passesCascadesOn(record.changes.get(0));
  }

  private static boolean passesCascadesOn(WaitingChange change) {
    return change.ties().cascadesFromParent
        && change.ties().cascadesToChildren
        && change.row() != null;
  }

  private static void note(WaitingRecord record, Map<RowId, Boolean> willExist) {
    for (WaitingChange change : record.changes) {
      if (passesCascadesOn(change)) {
        willExist.put(change.row(), !change.deletes());
      }
    }
  }
}
