package io.tenon.connect.core.sink.foreignkey;

import io.tenon.connect.core.offset.PartitionProgress;
import io.tenon.connect.core.sink.foreignkey.WaitingChange.RowId;
import io.tenon.connect.core.sink.watermark.Backlog;
import io.tenon.connect.core.sink.watermark.SinkWatermark;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/** Sums the waiting records up as a {@link Backlog}. */
final class BacklogTally {
  private final boolean mayCascade;
  private final Map<TopicPartition, Long> changes = new HashMap<>();
  private final Map<TopicPartition, Long> keyChanges = new HashMap<>();
  private final Map<TopicPartition, Long> writes = new HashMap<>();
  private final Map<TopicPartition, Long> cascades = new HashMap<>();
  private final Map<TopicPartition, Long> barriers = new HashMap<>();
  private final Map<RowId, WaitingRecord> cascadingDeletes = new HashMap<>();
  private final Set<TopicPartition> truncating = new HashSet<>();
  private long oldest = Long.MAX_VALUE;
  private long newest;
  private long needsRead = Long.MIN_VALUE;

  private BacklogTally(boolean mayCascade) {
    this.mayCascade = mayCascade;
  }

  static Backlog of(WaitingQueues queues, CaptureTimes times, SinkWatermark watermark) {
    BacklogTally tally = new BacklogTally(watermark.read().cascading() != Long.MAX_VALUE);
    queues.parentsFirst().forEach(queue -> queue.forEach(tally::add));
    Map<TopicPartition, PartitionProgress> partitions = new HashMap<>();
    times
        .reached()
        .forEach(
            (partition, reached) ->
                partitions.put(partition, tally.progressOf(partition, reached)));
    return new Backlog(partitions, tally.oldest, tally.newest, tally.needsRead);
  }

  private PartitionProgress progressOf(TopicPartition partition, CaptureTimes.Reached reached) {
    return new PartitionProgress(
        truncating.contains(partition)
            ? PartitionProgress.State.TRUNCATING
            : PartitionProgress.State.TIED,
        reached.cascades(),
        reached.streams(),
        reached.position(),
        reached.time(),
        writes.getOrDefault(partition, PartitionProgress.NONE),
        cascades.getOrDefault(partition, PartitionProgress.NONE),
        barriers.getOrDefault(partition, PartitionProgress.NONE),
        keyChanges.getOrDefault(partition, PartitionProgress.NONE),
        changes.getOrDefault(partition, PartitionProgress.NONE));
  }

  private void add(WaitingRecord record) {
    oldest = Math.min(oldest, record.sequence);
    newest = Math.max(newest, record.sequence);
    for (WaitingChange change : record.changes) {
      needsRead = Math.max(needsRead, SourceOrder.needsRead(change, record.time, mayCascade));
      if (!record.seemsOrphaned && !change.truncates()) {
        changes.merge(record.partition(), record.time, Math::min);
        if (change.isOrderedKeyChange()) {
          keyChanges.merge(record.partition(), record.time, Math::min);
        }
      }
      if (change.truncates()) {
        truncating.add(record.partition());
        if (!change.ties().fromChildren.isEmpty()) {
          barriers.merge(record.partition(), record.time, Math::min);
        }
      } else if (!change.deletes()) {
        addWrite(record, change);
      } else if (change.ties().cascadesToChildren && change.row() != null) {
        cascades.merge(record.partition(), record.time, Math::min);
        cascadingDeletes.putIfAbsent(change.row(), record);
      }
    }
  }

  private void addWrite(WaitingRecord record, WaitingChange write) {
    // No later change can replace the second kind of write if its parent is deleted first.
    boolean precedesDeletes =
        write.ties().cascadesFromParent
            || record.changes.size() > 1
            || record.first().keyless() != null;
    if (precedesDeletes && !record.seemsOrphaned) {
      writes.merge(record.partition(), record.time, Math::min);
    }
    if (record.reusesKey && !record.seemsOrphaned) {
      barriers.merge(record.partition(), record.time, Math::min);
    }
    WaitingRecord delete = cascadingDeletes.isEmpty() ? null : cascadingDeletes.get(write.row());
    if (delete != null) {
      barriers.merge(delete.partition(), delete.time, Math::min);
    }
  }
}
