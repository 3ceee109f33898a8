package io.tenon.connect.core.sink.watermark;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.offset.PartitionProgress;
import io.tenon.connect.core.offset.PartitionProgress.State;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The times up to which a connector's partitions have been read.
 *
 * <p>In a source's own order, the partition that is furthest behind can always go on. Plain records
 * may have any timestamps, so that partition can be paused by records that wait for what the
 * watermark holds back. When all is at a standstill, the paused partitions are left out of the
 * watermark until they have overtaken the others.
 */
final class ReadWatermark {
  static final Duration PATIENCE = Duration.ofSeconds(5);

  private final Set<TopicPartition> leftOut = new HashSet<>();

  /** The partitions that have not been read as far as is needed, and how far they have been. */
  private final Map<TopicPartition, Long> behind = new HashMap<>();

  private Map<TopicPartition, PartitionProgress> partitions = Map.of();
  private long needed;

  /** The waiting records need all partitions to be read up to the time {@code neededNow}. */
  void advance(Map<TopicPartition, PartitionProgress> latest, CatchUpMarks marks, long neededNow) {
    partitions = latest;
    needed = neededNow;
    behind.clear();
    latest.forEach(
        (partition, progress) ->
            behind.put(
                partition, Math.max(progress.time(), marks.timeReached(partition, progress))));
    behind.values().removeIf(time -> time >= needed);
    long others = timeOf(progress -> true);
    leftOut.removeIf(
        partition -> others > Long.MIN_VALUE && behind.getOrDefault(partition, others) >= others);
    if (marks.isQuietFor(PATIENCE)) {
      behind.keySet().stream()
          .filter(partition -> progressOf(partition).state() == State.BLOCKED)
          .forEach(leftOut::add);
    }
  }

  SinkWatermark.ReadTimes times() {
    return new SinkWatermark.ReadTimes(
        timeOf(progress -> true),
        partitions.values().stream().anyMatch(PartitionProgress::cascades)
            ? timeOf(PartitionProgress::cascades)
            : Long.MAX_VALUE,
        timeOf(progress -> progress.state() != State.TRUNCATING));
  }

  Set<TopicPartition> behind() {
    return behind.keySet();
  }

  /** Null if all partitions have been read as far as is needed. */
  @Nullable TopicPartition laggard() {
    return counted().min(Map.Entry.comparingByValue()).map(Map.Entry::getKey).orElse(null);
  }

  void clear() {
    leftOut.clear();
  }

  private long timeOf(Predicate<PartitionProgress> counts) {
    return counted()
        .filter(each -> counts.test(progressOf(each.getKey())))
        .mapToLong(Map.Entry::getValue)
        .min()
        .orElse(needed);
  }

  private Stream<Map.Entry<TopicPartition, Long>> counted() {
    return behind.entrySet().stream().filter(each -> !leftOut.contains(each.getKey()));
  }

  private PartitionProgress progressOf(TopicPartition partition) {
    return requireNonNull(partitions.get(partition));
  }
}
