package io.tenon.connect.core.sink.foreignkey;

import io.tenon.connect.core.offset.PartitionProgress;
import io.tenon.connect.core.sink.watermark.Backlog;
import io.tenon.connect.core.sink.watermark.SinkWatermark;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps the source's order between tables where the database would not enforce it. It has two
 * rules.
 *
 * <ol>
 *   <li>The delete of a row that can have children waits until all partitions have been read up to
 *       its time, and every earlier write that a cascade could reach has been written.
 *   <li>A write that a cascade could reach waits until all partitions have been read up to its
 *       time, and no earlier <i>barrier</i> waits. A barrier is a cascading delete whose key is
 *       then written again. It must remove the key's former children, and none of its new ones.
 * </ol>
 *
 * <p>A change waits only for earlier changes, so the oldest waiting change is never held back.
 *
 * @param read the time up to which all partitions have been read
 */
record SourceOrder(long read, long oldestWrite, long oldestBarrier) {
  /** Combines what other tasks have published with this task's own waiting records. */
  static SourceOrder of(SinkWatermark watermark, Backlog own) {
    List<PartitionProgress> all = new ArrayList<>(watermark.others());
    all.addAll(own.partitions().values());
    return new SourceOrder(
        watermark.read(),
        all.stream().mapToLong(PartitionProgress::oldestWrite).min().orElse(PartitionProgress.NONE),
        all.stream()
            .mapToLong(PartitionProgress::oldestBarrier)
            .min()
            .orElse(PartitionProgress.NONE));
  }

  boolean holdsBack(WaitingRecord record) {
    for (WaitingChange change : record.changes) {
      if (appliesTo(change)
          && record.time > Math.min(read, change.deletes() ? oldestWrite : oldestBarrier)) {
        return true;
      }
    }
    return false;
  }

  /**
   * A snapshot reads one table after another, so the times of its rows say nothing of their order.
   */
  static boolean appliesTo(WaitingChange change) {
    return change.deletes()
        ? !change.ties().fromChildren.isEmpty()
        : change.ties().cascadesFromParent && !change.change().record().isSnapshotRow();
  }
}
