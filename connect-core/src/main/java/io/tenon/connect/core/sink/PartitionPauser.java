package io.tenon.connect.core.sink;

import io.tenon.connect.core.sink.buffer.RecordBuffer;
import io.tenon.connect.core.sink.buffer.UncommittedRecord;
import io.tenon.connect.core.sink.watermark.Unseen;
import io.tenon.connect.core.sink.watermark.WatermarkTracker;
import io.tenon.connect.core.sink.writer.StoppedPartitions;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;

/** Pauses the partitions that must wait, and resumes the others. For use by the task's thread. */
final class PartitionPauser {
  private final SinkTaskContext context;
  private final RecordBuffer buffer;
  private final OffsetRestorer restorer;
  private final KeyChangeGate keyChanges;
  private final StoppedPartitions inDoubt;
  private final @Nullable WatermarkTracker watermarks;
  private Set<TopicPartition> paused = Set.of();

  PartitionPauser(
      SinkTaskContext context,
      RecordBuffer buffer,
      OffsetRestorer restorer,
      KeyChangeGate keyChanges,
      StoppedPartitions inDoubt,
      @Nullable WatermarkTracker watermarks) {
    this.context = context;
    this.buffer = buffer;
    this.restorer = restorer;
    this.keyChanges = keyChanges;
    this.inDoubt = inDoubt;
    this.watermarks = watermarks;
  }

  /** The worker pauses a partition again if it was paused when it was revoked. */
  void assign(Collection<TopicPartition> partitions) {
    paused = Stream.concat(paused.stream(), partitions.stream()).collect(Collectors.toSet());
  }

  boolean pausesAny() {
    return !paused.isEmpty();
  }

  /**
   * Pausing is repeated, because a rebalance may have brought new partitions.
   *
   * @param afterPoll whether every record that the consumer has returned has reached the task
   */
  void update(boolean afterPoll, Supplier<Map<TopicPartition, UncommittedRecord>> firstUnwritten) {
    Set<TopicPartition> waiting = new HashSet<>(restorer.waiting(firstUnwritten));
    waiting.addAll(keyChanges.waiting());
    waiting.addAll(restorer.recreated());
    if (watermarks != null) {
      trackWatermarks(watermarks, waiting, afterPoll);
    }
    waiting.addAll(inDoubt.toPause());
    Set<TopicPartition> held =
        pausesAll() || buffer.isFull() ? Set.copyOf(context.assignment()) : waiting;
    if (!held.isEmpty()) {
      context.pause(held.toArray(TopicPartition[]::new));
    }
    if (!held.containsAll(paused)) {
      context.resume(
          context.assignment().stream()
              .filter(partition -> !held.contains(partition))
              .toArray(TopicPartition[]::new));
    }
    paused = held;
  }

  /** Adds the partitions that must wait for foreign keys to {@code waiting}. */
  private void trackWatermarks(
      WatermarkTracker tracker, Set<TopicPartition> waiting, boolean afterPoll) {
    Set<TopicPartition> assigned = Set.copyOf(context.assignment());
    tracker.crowded().stream().filter(assigned::contains).forEach(waiting::add);
    if (afterPoll && restorer.knowsPositions()) {
      tracker.advance(
          assigned, restorer.pauses(pausesAll() ? assigned : waiting), this::firstUnseen);
    }
  }

  /** The held records of a topic that was created again may need the other topics to go on. */
  private boolean pausesAll() {
    return restorer.pausesAll()
        && !(restorer.knowsPositions() && buffer.held.hasAny(restorer.recreated()));
  }

  private Map<TopicPartition, Unseen> firstUnseen() {
    Map<TopicPartition, Unseen> first = keyChanges.firstHeld();
    inDoubt
        .firstQueued()
        .forEach((partition, offset) -> first.put(partition, new Unseen(offset, Long.MIN_VALUE)));
    return first;
  }
}
