package io.tenon.connect.core.sink.watermark;

import io.tenon.connect.core.offset.GroupProgress;
import io.tenon.connect.core.offset.PartitionProgress;
import io.tenon.connect.core.offset.PartitionProgress.State;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.time.Timer;
import io.tenon.connect.core.worker.BrokerUnavailableException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes how far this task has come, reads how far the others have, and gives the writer the
 * {@link SinkWatermark} that follows. A task that holds no record reads nothing, and one whose
 * tables have no foreign keys publishes only that. For use by the task's thread.
 */
public final class WatermarkTracker {
  private static final Logger LOG = LoggerFactory.getLogger(WatermarkTracker.class);

  /** How often {@link #advance} must be called while records are held. */
  public static final Duration INTERVAL = Duration.ofMillis(25);

  private static final Duration INTERVAL_WITHOUT_TIES = Duration.ofSeconds(1);

  /**
   * A writer that has been at one piece of work for this long is not caught up, whatever it has
   * read.
   */
  private static final Duration LONG_WRITE = Duration.ofSeconds(1);

  private final WatermarkExchange exchange;
  private final GroupProgress group;
  private final Clock clock;
  private final Timer timer;
  private final Timer timerWithoutTies;
  private final CatchUpMarks marks;
  private final ReadWatermark read;
  private final TruncateClearance truncates;
  private final SnapshotWatch snapshots;
  private final Map<TopicPartition, PartitionProgress> published = new HashMap<>();

  /** Whether something may have changed since the last check. */
  private boolean stale;

  public WatermarkTracker(
      WatermarkExchange exchange, GroupProgress group, Duration wait, Clock clock) {
    this.exchange = exchange;
    this.group = group;
    this.clock = clock;
    timer = new Timer(clock);
    timerWithoutTies = new Timer(clock);
    marks = new CatchUpMarks(wait, clock);
    read = new ReadWatermark();
    snapshots = new SnapshotWatch(group, wait, clock);
    truncates = new TruncateClearance(group);
  }

  /**
   * Call this when all the records that the consumer has returned have reached the task.
   *
   * @param firstQueued gives the first record of each partition that the writer has yet to see
   */
  public void advance(
      Set<TopicPartition> assigned,
      Pauses paused,
      Supplier<Map<TopicPartition, Unseen>> firstQueued) {
    stale = true;
    if (!(exchange.isInUse() ? timer : timerWithoutTies).isDue()) {
      return;
    }
    try {
      check(assigned, paused, firstQueued);
      stale = false;
    } catch (BrokerUnavailableException e) {
      LOG.debug("The progress of the connector's tasks is not known for now", e);
    }
    timer.dueIn(INTERVAL);
    timerWithoutTies.dueIn(INTERVAL_WITHOUT_TIES);
  }

  /**
   * Whether the partition's truncate, captured at this time, may stop the other partitions of its
   * topic.
   */
  public boolean clearsTruncate(TopicPartition partition, long time) {
    return !exchange.mayBeTied(partition) || truncates.isCleared(partition, time);
  }

  /** The partitions to pause, because their waiting records fill the buffer. */
  public Set<TopicPartition> crowded() {
    return exchange.crowded;
  }

  /** Whether {@link #advance} must be called again soon, even if no record arrives. */
  public boolean isBusy() {
    return stale;
  }

  /**
   * The task has been given these partitions, which start again from their first waiting records.
   */
  public void assign(Collection<TopicPartition> partitions) {
    partitions.forEach(published::remove);
    exchange.watermark = SinkWatermark.UNKNOWN;
    marks.clear();
    read.clear();
    stale = true;
    timerWithoutTies.dueNow();
  }

  private void check(
      Set<TopicPartition> assigned,
      Pauses paused,
      Supplier<Map<TopicPartition, Unseen>> firstQueued) {
    Set<TopicPartition> others = new HashSet<>(group.partitions(assigned));
    others.removeAll(assigned);
    if (others.isEmpty() && exchange.backlog.isEmpty() && paused.atTruncates().isEmpty()) {
      return;
    }
    // The queue is read first, so a record that the writer takes meanwhile is in one of the two.
    Map<TopicPartition, Unseen> queued = firstQueued.get();
    Backlog backlog = exchange.backlog;
    Map<TopicPartition, PartitionProgress> own = new HashMap<>();
    for (TopicPartition partition : assigned) {
      own.put(partition, progressOf(partition, backlog, queued.get(partition), paused));
    }
    if (!others.isEmpty()) {
      publish(own);
    }
    if (backlog.isEmpty() && paused.atTruncates().isEmpty()) {
      return;
    }
    Map<TopicPartition, PartitionProgress> theirs =
        others.isEmpty() ? Map.of() : group.read(others);
    Map<TopicPartition, PartitionProgress> tied = new HashMap<>(own);
    tied.putAll(theirs);
    tied.values().removeIf(partition -> partition.state() == State.UNTIED);
    truncates.advance(paused.atTruncates(), tied);
    if (!backlog.isEmpty()) {
      exchange.watermark = watermark(backlog, tied, theirs);
    }
  }

  private PartitionProgress progressOf(
      TopicPartition partition, Backlog backlog, @Nullable Unseen queued, Pauses paused) {
    PartitionProgress tied = backlog.partitions().get(partition);
    if (tied == null && !exchange.mayBeTied(partition)) {
      return PartitionProgress.of(State.UNTIED, 0);
    }
    long position = queued == null ? group.position(partition) : queued.offset();
    long readUpTo = queued == null ? paused.readUpTo(partition) : queued.readUpTo();
    PartitionProgress known = tied == null ? PartitionProgress.of(State.UNKNOWN, position) : tied;
    return known.at(stateOf(partition, known.state(), paused), position, readUpTo);
  }

  private State stateOf(TopicPartition partition, State inBacklog, Pauses paused) {
    long since = exchange.writingSince;
    if (since != WatermarkExchange.IDLE && clock.nanoTime() - since > LONG_WRITE.toNanos()) {
      return State.WRITING;
    } else if (inBacklog == State.TRUNCATING || paused.truncating().contains(partition)) {
      return State.TRUNCATING;
    } else if (paused.atNewKeys().containsKey(partition)) {
      return State.FOLLOWING;
    }
    return paused.blocked().contains(partition) ? State.BLOCKED : inBacklog;
  }

  private void publish(Map<TopicPartition, PartitionProgress> own) {
    Map<TopicPartition, PartitionProgress> changed = new HashMap<>(own);
    changed.entrySet().removeIf(each -> each.getValue().equals(published.get(each.getKey())));
    if (!changed.isEmpty()) {
      group.publish(changed);
      published.putAll(changed);
    }
  }

  private SinkWatermark watermark(
      Backlog backlog,
      Map<TopicPartition, PartitionProgress> tied,
      Map<TopicPartition, PartitionProgress> others) {
    marks.extend(backlog);
    read.advance(tied, marks, backlog.needsRead());
    if (marks.needsAnother(backlog, read.behind(), tied)) {
      marks.add(backlog, group.endOffsets(tied.keySet()));
      read.advance(tied, marks, backlog.needsRead());
    }
    marks.advance(tied, backlog, others.isEmpty(), () -> group.endOffsets(tied.keySet()));
    if (marks.caughtUp() >= backlog.oldest()
        && snapshots.isRunning(tied.values(), group.partitions(tied.keySet()))) {
      marks.restartWaits();
    }
    return new SinkWatermark(
        read.times(),
        read.laggard(),
        List.copyOf(others.values()),
        marks.caughtUp(),
        marks.expired(),
        tied.entrySet().stream()
            .anyMatch(
                each ->
                    each.getValue().state() == State.BLOCKED
                        && !marks.isAtEnd(each.getKey(), each.getValue())));
  }
}
