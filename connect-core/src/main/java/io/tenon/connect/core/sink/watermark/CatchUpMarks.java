package io.tenon.connect.core.sink.watermark;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.offset.PartitionProgress;
import io.tenon.connect.core.offset.PartitionProgress.State;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.time.Timer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Tells when the connector has caught up with a waiting record. A <i>mark</i> holds the end offsets
 * of all partitions, as they were after some records had arrived. Whatever those records wait for
 * is before these offsets, unless it had not been produced.
 */
final class CatchUpMarks {
  /** The time that tasks get to write what they have read, and to learn of each other's rows. */
  private static final Duration SETTLING = Duration.ofSeconds(3);

  private static final Duration INTERVAL = Duration.ofMillis(250);

  /** Past this number, a new mark replaces the newest one, whose records then wait longer. */
  private static final int MAX_MARKS = 256;

  private static final Set<State> PAUSED = Set.of(State.BLOCKED, State.FOLLOWING, State.TRUNCATING);

  private final long waitNanos;
  private final Clock clock;
  private final Timer timer;
  private final Deque<Mark> marks = new ArrayDeque<>();
  private Map<TopicPartition, PartitionProgress> previous = Map.of();
  private long newestAtLastInterval;
  private long checkedAt;
  private long caughtUp;
  private long waitsSince;
  private long overdue;
  private long expired;

  /** The end offsets as they were when records became overdue. */
  private @Nullable Mark lastCall;

  private static final class Mark {
    final long sequence;
    final Map<TopicPartition, Long> ends;

    /** The latest time that a record from before the mark needs all partitions to be read up to. */
    long time;

    /** Since when every partition has been at its end offset, or paused and unmoved. */
    long quietSince;

    Mark(long sequence, long time, Map<TopicPartition, Long> ends, long now) {
      this.sequence = sequence;
      this.time = time;
      this.ends = ends;
      quietSince = now;
    }

    boolean isReached(TopicPartition partition, PartitionProgress progress) {
      Long end = ends.get(partition);
      return end != null && progress.position() >= end;
    }
  }

  CatchUpMarks(Duration wait, Clock clock) {
    waitNanos = TimeUnit.NANOSECONDS.convert(wait);
    this.clock = clock;
    timer = new Timer(clock);
    waitsSince = clock.nanoTime();
  }

  /**
   * A mark is needed at once if the source's order waits for a partition that may be idle.
   * Otherwise marks are taken at intervals, and only while a record waits for longer than one.
   */
  boolean needsAnother(
      Backlog backlog,
      Set<TopicPartition> behind,
      Map<TopicPartition, PartitionProgress> partitions) {
    Mark last = marks.peekLast();
    if (last != null && !last.ends.keySet().containsAll(partitions.keySet())) {
      marks.clear();
      return true;
    }
    if (last != null && last.sequence >= backlog.newest()) {
      return false;
    }
    if (behind.stream()
        .anyMatch(
            each -> last == null || last.isReached(each, requireNonNull(partitions.get(each))))) {
      return true;
    } else if (!timer.isDue()) {
      return false;
    }
    timer.dueIn(INTERVAL);
    boolean lingers = backlog.oldest() <= newestAtLastInterval;
    newestAtLastInterval = backlog.newest();
    return lingers;
  }

  void add(Backlog backlog, Map<TopicPartition, Long> ends) {
    if (marks.size() == MAX_MARKS) {
      marks.removeLast();
    }
    marks.add(new Mark(backlog.newest(), backlog.needsRead(), ends, clock.nanoTime()));
  }

  /**
   * A mark also serves the records that were in Kafka when it was taken, and have been read since.
   * So one mark is enough for a whole backlog, which matters because a request for end offsets can
   * wait behind a fetch.
   */
  void extend(Backlog backlog) {
    Mark last = marks.peekLast();
    if (last != null
        && backlog.partitions().entrySet().stream()
            .allMatch(
                held -> held.getValue().position() <= last.ends.getOrDefault(held.getKey(), -1L))) {
      last.time = Math.max(last.time, backlog.needsRead());
    }
  }

  /**
   * The time up to which the partition is known to have no unread record, because it has reached a
   * mark.
   */
  long timeReached(TopicPartition partition, PartitionProgress progress) {
    for (Iterator<Mark> newestFirst = marks.descendingIterator(); newestFirst.hasNext(); ) {
      Mark mark = newestFirst.next();
      if (mark.isReached(partition, progress)) {
        return mark.time;
      }
    }
    return Long.MIN_VALUE;
  }

  void advance(
      Map<TopicPartition, PartitionProgress> partitions,
      Backlog backlog,
      boolean onlyTask,
      Supplier<Map<TopicPartition, Long>> ends) {
    while (marks.size() > 1 && marks.element().sequence < backlog.oldest()) {
      marks.remove();
    }
    long now = clock.nanoTime();
    for (Mark mark : marks) {
      if (!isQuiet(mark, partitions)) {
        mark.quietSince = now;
        continue;
      }
      // Before a paused partition's records are given up, the watermark gets to leave it out.
      boolean unread =
          partitions.entrySet().stream()
              .anyMatch(each -> !mark.isReached(each.getKey(), each.getValue()));
      long patience =
          unread ? Math.max(waitNanos, 2 * ReadWatermark.PATIENCE.toNanos()) : waitNanos;
      if (now - mark.quietSince >= Math.min(patience, SETTLING.toNanos())) {
        caughtUp = Math.max(caughtUp, mark.sequence);
      }
      if (Math.min(now - mark.quietSince, now - waitsSince) >= patience) {
        overdue = Math.max(overdue, mark.sequence);
      }
    }
    expire(partitions, onlyTask, ends);
    previous = partitions;
    checkedAt = now;
  }

  /** Whether nothing that the oldest waiting record could need has been read for this long. */
  boolean isQuietFor(Duration duration) {
    Mark oldest = marks.peekFirst();
    return oldest != null && checkedAt - oldest.quietSince >= duration.toNanos();
  }

  /** Whether the partition has been read up to the oldest mark. */
  boolean isAtEnd(TopicPartition partition, PartitionProgress progress) {
    return !marks.isEmpty() && marks.element().isReached(partition, progress);
  }

  /**
   * Lets overdue records expire once the sink has caught up again. What they wait for may have been
   * produced since their own marks, and be unread because the connector is paused or behind.
   */
  private void expire(
      Map<TopicPartition, PartitionProgress> partitions,
      boolean onlyTask,
      Supplier<Map<TopicPartition, Long>> ends) {
    if (lastCall == null && overdue > expired) {
      lastCall = new Mark(overdue, Long.MIN_VALUE, ends.get(), clock.nanoTime());
    }
    Mark mark = lastCall;
    if (mark == null) {
      return;
    } else if (!mark.ends.keySet().containsAll(partitions.keySet())) {
      lastCall = null;
    } else if (!isQuiet(mark, partitions)) {
      mark.quietSince = clock.nanoTime();
    } else if (onlyTask || clock.nanoTime() - mark.quietSince >= SETTLING.toNanos()) {
      expired = mark.sequence;
      lastCall = null;
    }
  }

  long caughtUp() {
    return caughtUp;
  }

  long expired() {
    return expired;
  }

  void clear() {
    marks.clear();
    caughtUp = 0;
    restartWaits();
  }

  /** No record has begun its last wait yet. */
  void restartWaits() {
    waitsSince = clock.nanoTime();
    overdue = 0;
    expired = 0;
    lastCall = null;
  }

  /**
   * A partition that its waiting records have paused reads no further until some of them are given
   * up.
   */
  private boolean isQuiet(Mark mark, TopicPartition partition, PartitionProgress progress) {
    return progress.state() != State.WRITING
        && (mark.isReached(partition, progress)
            || (PAUSED.contains(progress.state()) && progress.equals(previous.get(partition))));
  }

  private boolean isQuiet(Mark mark, Map<TopicPartition, PartitionProgress> partitions) {
    return partitions.entrySet().stream()
        .allMatch(each -> isQuiet(mark, each.getKey(), each.getValue()));
  }
}
