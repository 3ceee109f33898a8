package io.tenon.connect.core.sink.foreignkey;

import io.tenon.connect.core.sink.mapping.TableChange;
import java.util.List;

/**
 * Changes that are written in one transaction, or not at all.
 *
 * @param records the records that are complete once the changes are written. The last of them has
 *     brought the changes, and has replaced any others
 */
record WriteStep(Purpose purpose, List<WaitingRecord> records, List<TableChange> changes) {
  /** What becomes of the step if the database refuses it. */
  enum Purpose {
    /** Its record waits or is a bad one, depending on the error. */
    ORDINARY,
    /** As {@link #ORDINARY}, but a refusal is likely, so the step has a transaction of its own. */
    RETRY,
    /** Its record has waited long enough, and is a bad one. */
    LAST_TRY,
    /** Nothing, since the step only tries to break a cycle. */
    TENTATIVE
  }

  static WriteStep of(Purpose purpose, WaitingRecord record) {
    return new WriteStep(
        purpose,
        List.of(record),
        record.changes.size() == 1
            ? List.of(record.changes.get(0).change())
            : record.changes.stream().map(WaitingChange::change).toList());
  }

  /** A change that completes no record. */
  static WriteStep provisional(TableChange change) {
    return new WriteStep(Purpose.TENTATIVE, List.of(), List.of(change));
  }

  WaitingRecord last() {
    return records.get(records.size() - 1);
  }

  boolean truncates() {
    return !records.isEmpty() && last().truncates();
  }

  boolean standsAlone() {
    return purpose != Purpose.ORDINARY && !records.isEmpty() && !changes.isEmpty();
  }

  boolean needsReport() {
    for (WaitingRecord record : records) {
      if (record.needsReport()) {
        return true;
      }
    }
    return false;
  }
}
