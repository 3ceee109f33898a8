package io.tenon.connect.core.offset;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.cdc.TruncatePoint;
import io.tenon.connect.core.offset.TopicTruncates.Committed;
import io.tenon.connect.core.offset.TruncateState.Phase;
import io.tenon.connect.core.worker.WorkerConsumer;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The part of {@link TruncateCoordinator}'s protocol for the partitions that follow another's
 * truncate. It decides where each stops, and to where it is rewound.
 */
final class TruncateFollowers {
  private final WorkerConsumer consumer;
  private final RecordVersions versions;
  private final TruncateOrdering ordering;
  private final Map<TopicPartition, Approach> approaches = new HashMap<>();
  private final Map<TopicPartition, Rewind> rewinds = new HashMap<>();

  /** A partition's reading of the last changes that precede another partition's truncate. */
  static final class Approach {
    private final TruncatePoint point;
    private final long end;
    private boolean arrived;

    /** The end is the partition's end offset after the truncate was announced. */
    Approach(TruncatePoint point, long end) {
      this.point = point;
      this.end = end;
    }

    boolean isTo(TruncatePoint other) {
      return point.isSame(other);
    }

    boolean hasArrived() {
      return arrived;
    }

    /** Stops before the first later change, or before any truncate, which would have to lead. */
    boolean stopsBefore(@Nullable Object value) {
      arrived |=
          TruncatePoint.isTruncate(value) || (point.isOfTable(value) && !point.covers(value));
      return arrived;
    }

    boolean stopsAt(long position, boolean atTruncate) {
      arrived |= position >= end || atTruncate;
      return arrived;
    }
  }

  TruncateFollowers(WorkerConsumer consumer, RecordVersions versions, TruncateOrdering ordering) {
    this.consumer = consumer;
    this.versions = versions;
    this.ordering = ordering;
  }

  void revoke(Collection<TopicPartition> partitions) {
    partitions.forEach(approaches::remove);
    partitions.forEach(rewinds::remove);
  }

  boolean hasApproaches() {
    return !approaches.isEmpty();
  }

  @Nullable Approach approachOf(TopicPartition partition) {
    return approaches.get(partition);
  }

  void endApproach(TopicPartition partition) {
    approaches.remove(partition);
  }

  Map<TopicPartition, Rewind> rewinds() {
    return Map.copyOf(rewinds);
  }

  /** A held record may be waiting for the leader, and holds a zombie task back just as well. */
  void follow(
      TopicPartition partition,
      TruncateState leader,
      UnwrittenOffsets progress,
      boolean atTruncate) {
    long position = consumer.position(partition);
    Long unwritten = progress.firstOf(partition);
    if (ordering.appends()
        && (unwritten == null || !unwritten.equals(progress.heldOf(partition)))) {
      Approach approach = approaches.get(partition);
      if (approach == null || !approach.isTo(leader.point())) {
        long end = requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
        approach = new Approach(leader.point(), end);
        approaches.put(partition, approach);
      }
      if (!approach.stopsAt(position, atTruncate) || unwritten != null) {
        return;
      }
    }
    long written = unwritten == null ? position : unwritten;
    rewind(partition, leader.in(Phase.WAITING, written), written);
  }

  /**
   * The version covers the records that an earlier task has written beyond the committed offset,
   * since none of them has a timestamp after the present.
   */
  private void rewind(TopicPartition partition, TruncateState waiting, long from) {
    OffsetAndTimestamp first =
        consumer.offsetsForTime(List.of(partition), waiting.since()).get(partition);
    long offset = first == null ? from : Math.min(from, first.offset());
    rewinds.put(
        partition, new Rewind(offset, waiting, versions.atPresent(partition), !ordering.appends()));
  }

  /** If a truncate is given up, its waiting partitions go on from where they had been. */
  void endWait(
      TopicPartition partition,
      TruncateState waiting,
      TopicTruncates topic,
      @Nullable Committed leader) {
    long position = consumer.position(partition);
    long version = Math.max(topic.highestVersion(), versions.last(partition));
    boolean restarts = !ordering.appends();
    if (topic.hasApplied(waiting.point())) {
      TruncateState released = waiting.in(Phase.RELEASED, waiting.offset());
      rewinds.put(partition, new Rewind(position, released, version, restarts));
    } else if (leader == null) {
      rewinds.put(partition, new Rewind(waiting.offset(), null, version, restarts));
    } else if (!leader.state().point().isSame(waiting.point())) {
      rewind(partition, leader.state().in(Phase.WAITING, waiting.offset()), position);
    }
  }
}
