package io.tenon.connect.core.sink.foreignkey;

import io.tenon.connect.core.offset.PartitionProgress;
import io.tenon.connect.core.sink.foreignkey.WaitingChange.RowId;
import io.tenon.connect.core.sink.watermark.Backlog;
import io.tenon.connect.core.sink.watermark.SinkWatermark;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** Sums the waiting records up as a {@link Backlog}. */
final class BacklogTally {
  private final Map<TopicPartition, OldestTimes> byPartition = new HashMap<>();
  private final Map<RowId, WaitingRecord> cascadingDeletes = new HashMap<>();
  private long oldest = Long.MAX_VALUE;
  private long newest;
  private long needsRead = Long.MIN_VALUE;

  /** The time of a partition's oldest waiting change of each kind. */
  private static final class OldestTimes {
    long change = PartitionProgress.NONE;
    long keyChange = PartitionProgress.NONE;
    long write = PartitionProgress.NONE;
    long cascade = PartitionProgress.NONE;
    long barrier = PartitionProgress.NONE;
    boolean truncates;
  }

  /** Adds records that have arrived after all the earlier ones of their queues. */
  void add(List<WaitingRecord> records, SinkWatermark watermark) {
    boolean mayCascade = watermark.read().cascading() != Long.MAX_VALUE;
    TopicPartition partition = null;
    OldestTimes times = null;
    for (WaitingRecord record : records) {
      if (times == null || !record.partition().equals(partition)) {
        partition = record.partition();
        times = timesOf(partition);
      }
      add(record, times, mayCascade);
    }
  }

  Backlog backlog(CaptureTimes times) {
    Map<TopicPartition, PartitionProgress> partitions = new HashMap<>();
    times
        .reached()
        .forEach((partition, reached) -> partitions.put(partition, progressOf(partition, reached)));
    return new Backlog(partitions, oldest, newest, needsRead);
  }

  private PartitionProgress progressOf(TopicPartition partition, CaptureTimes.Reached reached) {
    OldestTimes times = timesOf(partition);
    return new PartitionProgress(
        times.truncates ? PartitionProgress.State.TRUNCATING : PartitionProgress.State.TIED,
        reached.cascades(),
        reached.streams(),
        reached.position(),
        reached.time(),
        times.write,
        times.cascade,
        times.barrier,
        times.keyChange,
        times.change);
  }

  private OldestTimes timesOf(TopicPartition partition) {
    return byPartition.computeIfAbsent(partition, first -> new OldestTimes());
  }

  private void add(WaitingRecord record, OldestTimes times, boolean mayCascade) {
    oldest = Math.min(oldest, record.sequence);
    newest = Math.max(newest, record.sequence);
    for (WaitingChange change : record.changes) {
      needsRead = Math.max(needsRead, SourceOrder.needsRead(change, record.time, mayCascade));
      if (!record.seemsOrphaned && !change.truncates()) {
        times.change = Math.min(times.change, record.time);
        if (change.isOrderedKeyChange()) {
          times.keyChange = Math.min(times.keyChange, record.time);
        }
      }
      if (change.truncates()) {
        times.truncates = true;
        if (!change.ties().fromChildren.isEmpty()) {
          times.barrier = Math.min(times.barrier, record.time);
        }
      } else if (!change.deletes()) {
        addWrite(record, change, times);
      } else if (change.ties().cascadesToChildren && change.row() != null) {
        times.cascade = Math.min(times.cascade, record.time);
        cascadingDeletes.putIfAbsent(change.row(), record);
      }
    }
  }

  private void addWrite(WaitingRecord record, WaitingChange write, OldestTimes times) {
    // No later change can replace the second kind of write if its parent is deleted first.
    boolean precedesDeletes =
        write.ties().cascadesFromParent
            || record.changes.size() > 1
            || record.first().keyless() != null;
    if (precedesDeletes && !record.seemsOrphaned) {
      times.write = Math.min(times.write, record.time);
    }
    if (record.reusesKey && !record.seemsOrphaned) {
      times.barrier = Math.min(times.barrier, record.time);
    }
    WaitingRecord delete = cascadingDeletes.isEmpty() ? null : cascadingDeletes.get(write.row());
    if (delete != null) {
      OldestTimes ofDelete = timesOf(delete.partition());
      ofDelete.barrier = Math.min(ofDelete.barrier, delete.time);
    }
  }
}
