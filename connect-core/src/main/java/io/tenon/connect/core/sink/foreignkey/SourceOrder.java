package io.tenon.connect.core.sink.foreignkey;

import io.tenon.connect.core.offset.PartitionProgress;
import io.tenon.connect.core.sink.watermark.Backlog;
import io.tenon.connect.core.sink.watermark.SinkWatermark;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;

/**
 * Keeps the source's order between tables where the database would not enforce it.
 *
 * <ol>
 *   <li>The delete of a row that can have children waits until all partitions have been read up to
 *       its time, and every earlier write that a cascade could reach has been written.
 *   <li>The write of a child waits while an earlier <i>barrier</i> waits. A barrier must affect a
 *       parent's former children and none of its new ones. It is a truncate, or a cascading delete
 *       whose key is then written again. A create that {@linkplain ReusedKeys reuses a key} is a
 *       barrier too, and waits for every earlier cascade.
 *   <li>No barrier may be unread when a later child is written. So a write that a cascade could
 *       reach waits until the partitions of cascading tables have been read up to its time. And a
 *       child's truncate waits until its parents' truncates have been read, which spares every
 *       other write a wait for them.
 * </ol>
 *
 * <p>A change waits only for earlier changes to be written, so the oldest waiting change can always
 * go on.
 */
record SourceOrder(
    SinkWatermark.ReadTimes read, long oldestWrite, long oldestCascade, long oldestBarrier) {
  /** The truncates of one statement, or of one script, are captured within this time. */
  private static final long TRUNCATE_SPAN_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Combines what other tasks have published with this task's own waiting records. */
  static SourceOrder of(SinkWatermark watermark, Backlog own) {
    List<PartitionProgress> all = new ArrayList<>(watermark.others());
    all.addAll(own.partitions().values());
    return new SourceOrder(
        watermark.read(),
        oldest(all, PartitionProgress::oldestWrite),
        oldest(all, PartitionProgress::oldestCascade),
        oldest(all, PartitionProgress::oldestBarrier));
  }

  boolean holdsBack(WaitingRecord record) {
    for (WaitingChange change : record.changes) {
      if (holdsBack(change, record.time)) {
        return true;
      }
    }
    return record.reusesKey && record.time > oldestCascade;
  }

  /**
   * The time up to which partitions must have been read for a change of this time, or {@link
   * Long#MIN_VALUE}.
   */
  static long needsRead(WaitingChange change, long time) {
    if (change.truncates()) {
      return change.ties().toParents.isEmpty()
          ? Long.MIN_VALUE
          : Math.max(time, time + TRUNCATE_SPAN_NANOS);
    }
    boolean waits =
        change.deletes()
            ? !change.ties().fromChildren.isEmpty()
            : change.ties().cascadesFromParent && isChild(change);
    return waits ? time : Long.MIN_VALUE;
  }

  private boolean holdsBack(WaitingChange change, long time) {
    long needed = needsRead(change, time);
    if (change.truncates()) {
      return needed > read.notTruncating();
    } else if (change.deletes()) {
      // A row can move to its new key only once that key's former row is gone.
      return needed > Math.min(read.all(), oldestWrite)
          || (change.keyChange() != null && needed > oldestCascade);
    }
    return needed > read.cascading() || (time > oldestBarrier && isChild(change));
  }

  /**
   * A snapshot reads one table after another, so the times of its rows say nothing of their order.
   */
  private static boolean isChild(WaitingChange write) {
    return !write.ties().toParents.isEmpty() && !write.change().record().isSnapshotRow();
  }

  private static long oldest(List<PartitionProgress> all, ToLongFunction<PartitionProgress> time) {
    return all.stream().mapToLong(time).min().orElse(PartitionProgress.NONE);
  }
}
