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
 *   <li>No barrier may be unread when a later child is written. So a child's write waits until the
 *       partitions of cascading tables have been read up to its time. And a child's truncate waits
 *       until its parents' truncates have been read, which spares every other write a wait for
 *       them.
 *   <li>A {@linkplain WaitingChange#isOrderedKeyChange change of key} needs its row, the row's
 *       children and the unique values as the source had them, since no later change can replace
 *       it. So it follows all earlier changes, and no later change passes it. For that, the write
 *       of a unique value waits until all partitions have been read up to its time.
 * </ol>
 *
 * <p>A change waits only for earlier changes to be written, so the oldest waiting change can always
 * go on.
 */
record SourceOrder(
    SinkWatermark.ReadTimes read,
    long oldestWrite,
    long oldestCascade,
    long oldestBarrier,
    long oldestKeyChange,
    long oldest) {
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
        oldest(all, PartitionProgress::oldestBarrier),
        oldest(all, PartitionProgress::oldestKeyChange),
        oldest(all, PartitionProgress::oldest));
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
  static long needsRead(WaitingChange change, long time, boolean mayCascade) {
    if (change.truncates()) {
      return change.ties().toParents.isEmpty()
          ? Long.MIN_VALUE
          : Math.max(time, time + TRUNCATE_SPAN_NANOS);
    }
    return (needsAllRead(change) || (mayCascade && needsCascadesRead(change)))
        ? time
        : Long.MIN_VALUE;
  }

  private static boolean needsAllRead(WaitingChange change) {
    return change.deletes()
        ? !change.ties().fromChildren.isEmpty() || change.isOrderedKeyChange()
        : change.ties().hasUniqueValues && isStreamed(change);
  }

  /**
   * Even a key that restricts matters, since its child would keep the parent's delete from
   * cascading to others.
   */
  private static boolean needsCascadesRead(WaitingChange change) {
    return change.deletes()
        ? change.ties().keyFollowsParent
        : isChild(change) && (change.ties().cascadesFromParent || isStreamed(change));
  }

  private static boolean isStreamed(WaitingChange change) {
    return change.change().record().isChangeEvent() && !change.change().record().isSnapshotRow();
  }

  private boolean holdsBack(WaitingChange change, long time) {
    if (time > oldestKeyChange && !change.change().record().isSnapshotRow()) {
      return true;
    } else if (change.truncates()) {
      return needsRead(change, time, true) > read.notTruncating();
    } else if (time > readFor(change)) {
      return true;
    } else if (change.deletes()) {
      return change.isOrderedKeyChange()
          ? time > oldest
          : needsAllRead(change) && time > oldestWrite;
    }
    return time > oldestBarrier && isChild(change);
  }

  /** The time up to which the partitions that concern the change have been read. */
  private long readFor(WaitingChange change) {
    if (needsAllRead(change)) {
      return read.all();
    }
    return needsCascadesRead(change) ? read.cascading() : Long.MAX_VALUE;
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
