package io.tenon.connect.core.sink.transactional;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.mapping.TableChange;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The records that one transaction is to write, with their changes. */
public final class Transaction {
  final BatchPlanner planner;
  final OffsetStore.Update offsets;
  final List<BufferedRecord> records = new ArrayList<>();

  /**
   * The bad records that the mapping found. A record is marked only when no retry can give another
   * result, since its table may turn out to have been altered.
   */
  final Map<BufferedRecord, BadRecordException> rejections = new LinkedHashMap<>();

  /** How many of the records change a table. */
  int changes;

  Transaction(BatchPlanner planner, OffsetStore.Update offsets) {
    this.planner = planner;
    this.offsets = offsets;
  }

  /** Returns false if the stored offsets show that the record is already written. */
  public boolean add(BufferedRecord record) {
    records.add(record);
    return !offsets.add(record);
  }

  /** For a change that does not complete its record. A zombie task must not write that either. */
  public void fence(BufferedRecord waiting) {
    offsets.fence(waiting);
  }

  public List<BufferedRecord> records() {
    return records;
  }

  public void write(TableChange change) {
    planner.add(change);
  }

  /** Counts records that change a table, or whose change a later one has replaced. */
  public void countChanges(int count) {
    changes += count;
  }

  /** Whether further changes should go into another transaction. */
  public boolean isFull() {
    return planner.isFull();
  }

  void markRejections() {
    rejections.forEach(
        (record, cause) -> {
          if (record.state() != BufferedRecord.State.REJECTED) {
            record.reject(cause);
          }
        });
  }
}
