package io.tenon.connect.core.sink;

import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.offset.ConsumerGroup;
import io.tenon.connect.core.offset.Rewind;
import io.tenon.connect.core.offset.StartPosition;
import io.tenon.connect.core.offset.UnwrittenOffsets;
import io.tenon.connect.core.progress.Activity;
import io.tenon.connect.core.record.RecordPosition;
import io.tenon.connect.core.sink.buffer.UncommittedRecord;
import io.tenon.connect.core.sink.transactional.OffsetStore;
import io.tenon.connect.core.sink.watermark.Pauses;
import io.tenon.connect.core.worker.BrokerUnavailableException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides at which offset the consumer reads each of a task's partitions, and which partitions must
 * wait. If an outage keeps an offset from being read, all partitions are paused and the consumer
 * goes on polling. For use by the task's thread.
 */
final class OffsetRestorer {
  private static final Logger LOG = LoggerFactory.getLogger(OffsetRestorer.class);

  private final @Nullable ConsumerGroup group;
  private final OffsetStore offsetStore;
  private final SinkTaskContext context;
  private final Retrier retrier;
  private final Activity activity;
  private final Set<TopicPartition> unrestored = new HashSet<>();
  private final Set<TopicPartition> recreated = new HashSet<>();
  private final Map<TopicPartition, Rewind> rewinds = new HashMap<>();

  /** Until the worker has carried out a seek, it still reports the partition's old offset. */
  private final Set<TopicPartition> pendingSeeks = new HashSet<>();

  /** The group is null if the task is not run by a worker. */
  OffsetRestorer(
      @Nullable ConsumerGroup group,
      OffsetStore offsetStore,
      SinkTaskContext context,
      Retrier retrier,
      Activity activity) {
    this.group = group;
    this.offsetStore = offsetStore;
    this.context = context;
    this.retrier = retrier;
    this.activity = activity;
  }

  void add(Collection<TopicPartition> partitions) {
    unrestored.addAll(partitions);
  }

  void remove(Set<TopicPartition> partitions) {
    unrestored.removeAll(partitions);
    if (unrestored.isEmpty()) {
      activity.abandon();
    }
    recreated.removeAll(partitions);
    rewinds.keySet().removeAll(partitions);
    if (group != null) {
      group.revoke(partitions);
    }
    offsetStore.revoke(partitions);
  }

  /** Returns the records of a poll that may be written. The consumer reads the others again. */
  Collection<SinkRecord> accept(Collection<SinkRecord> poll) {
    pendingSeeks.clear();
    if (group == null) {
      return poll;
    }
    recreated.addAll(group.recreated());
    Collection<SinkRecord> ofKnownTopics =
        recreated.isEmpty()
            ? poll
            : poll.stream()
                .filter(each -> !recreated.contains(RecordPosition.partition(each)))
                .toList();
    return group.accept(ofKnownTopics, this::seek);
  }

  /**
   * The partitions whose topic was deleted and created again. The caller removes and adds them once
   * the old topic's buffered records are written.
   */
  Set<TopicPartition> recreated() {
    return Set.copyOf(recreated);
  }

  /** Tries once to find where the newly added partitions start. */
  void restore() {
    if (unrestored.isEmpty()) {
      return;
    }
    activity.begin(() -> "the offsets at which its partitions start");
    try {
      Map<TopicPartition, Long> starts = starts();
      if (!starts.isEmpty()) {
        seek(starts);
      }
      unrestored.clear();
      rewinds.clear();
      activity.finish();
      retrier.succeeded();
    } catch (OutageException e) {
      retrier.backOff(e);
    } catch (BrokerUnavailableException e) {
      Activity.noteOutage(e.getMessage());
      LOG.info("The start of {} is not known yet: {}", unrestored, e.getMessage());
    }
  }

  /** Whether the consumer stands at the start of every partition, or has read on from there. */
  boolean knowsPositions() {
    return unrestored.isEmpty() && pendingSeeks.isEmpty();
  }

  /** Why partitions are paused, given those that wait until buffered records have been written. */
  Pauses pauses(Set<TopicPartition> blocked) {
    return group == null
        ? new Pauses(blocked, Set.of(), Map.of(), Map.of())
        : new Pauses(blocked, group.truncating(), group.atTruncates(), group.atNewKeys());
  }

  /** Whether no record at all may be read for now. */
  boolean pausesAll() {
    return !unrestored.isEmpty() || !recreated.isEmpty();
  }

  /**
   * Returns the partitions that a truncate rewinds or releases. The caller removes them, passes
   * them to {@link #rewind}, and adds them.
   *
   * @param firstHeld gives the records that wait for another partition before they are buffered
   * @param cleared as in {@link UnwrittenOffsets}
   */
  Map<TopicPartition, Rewind> orderTruncates(
      Supplier<Map<TopicPartition, UncommittedRecord>> firstUncommitted,
      Supplier<Map<TopicPartition, UncommittedRecord>> firstHeld,
      BiPredicate<TopicPartition, Long> cleared) {
    return group == null || pausesAll() || !knowsPositions()
        ? Map.of()
        : group.orderTruncates(
            new UnwrittenOffsets(
                () -> offsetsOf(firstUncommitted.get()),
                () -> offsetsOf(firstHeld.get()),
                cleared));
  }

  void rewind(Map<TopicPartition, Rewind> due) {
    rewinds.putAll(due);
  }

  /** How soon the worker must call an idle task again. */
  Optional<Duration> nextCheck() {
    return group == null ? Optional.empty() : group.nextCheck();
  }

  /** The partitions that must wait for others, because of added partitions or a truncate. */
  Set<TopicPartition> waiting(Supplier<Map<TopicPartition, UncommittedRecord>> firstUncommitted) {
    if (group == null) {
      return Set.of();
    }
    Set<TopicPartition> waiting = group.waiting(() -> offsetsOf(firstUncommitted.get()));
    if (group.wantsCommit()) {
      context.requestCommit();
    }
    return waiting;
  }

  /** Whether the worker must call the task again soon, even if no record comes. */
  boolean isBusy() {
    return pausesAll() || !pendingSeeks.isEmpty() || (group != null && group.isBusy());
  }

  /**
   * The offsets to commit, none of which passes an uncommitted record. An empty map skips the
   * commit.
   */
  Map<TopicPartition, OffsetAndMetadata> committable(
      Map<TopicPartition, OffsetAndMetadata> consumed,
      Map<TopicPartition, UncommittedRecord> firstUncommitted) {
    if (pausesAll() || consumed.keySet().stream().anyMatch(pendingSeeks::contains)) {
      return Map.of();
    }
    Map<TopicPartition, OffsetAndMetadata> safe = new HashMap<>(consumed);
    Map<TopicPartition, Long> uncommittedVersions = new HashMap<>();
    firstUncommitted.forEach(
        (partition, uncommitted) -> {
          uncommittedVersions.put(partition, uncommitted.version());
          safe.computeIfPresent(
              partition,
              (same, end) -> new OffsetAndMetadata(Math.min(uncommitted.offset(), end.offset())));
        });
    Map<TopicPartition, OffsetAndMetadata> stored;
    activity.begin(() -> "its offsets to be stored");
    try {
      stored = offsetStore.committable(safe, firstUncommitted.keySet());
    } finally {
      // The store skips an offset that it cannot move, so the end of the wait proves no progress.
      activity.abandon();
    }
    return group == null ? stored : group.withMetadata(consumed, stored, uncommittedVersions);
  }

  private static Map<TopicPartition, Long> offsetsOf(
      Map<TopicPartition, UncommittedRecord> records) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    records.forEach((partition, uncommitted) -> offsets.put(partition, uncommitted.offset()));
    return offsets;
  }

  private Map<TopicPartition, Long> starts() {
    Map<TopicPartition, StartPosition> inKafka =
        group == null ? Map.of() : group.assign(Set.copyOf(unrestored), rewinds);
    Map<TopicPartition, Long> starts = new HashMap<>();
    inKafka.forEach((partition, position) -> starts.put(partition, position.offset()));
    starts.putAll(
        offsetStore.assign(
            unrestored,
            partition -> {
              StartPosition position = inKafka.get(partition);
              return position == null || !position.topicIsKnown();
            }));
    // A consumer that seeks to an offset which retention has deleted may skip to the end.
    inKafka.forEach(
        (partition, position) -> starts.merge(partition, position.beginning(), Math::max));
    return starts;
  }

  private void seek(Map<TopicPartition, Long> offsets) {
    context.offset(offsets);
    pendingSeeks.addAll(offsets.keySet());
    if (group != null) {
      group.seeking(offsets);
    }
  }
}
