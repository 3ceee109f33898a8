package io.tenon.connect.core.offset;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.worker.WorkerConsumer;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;

/**
 * The offset that divides an old partition when its topic grows. Records before the barrier may
 * have been partitioned by the old partition count, and records after it are taken to be
 * partitioned by the new count. The offset is not yet known when the sink detects the growth,
 * because producers can learn of the growth minutes later.
 */
final class GrowthBarrier {
  /** A producer refreshes its metadata every five minutes by default. */
  private static final Duration PRODUCER_REFRESH_DELAY = Duration.ofMinutes(6);

  private final TopicPartition partition;
  private final int partitions;
  private final int unevenlyFrom;
  private final Clock clock;
  private final long detectedAtNanos;
  private OptionalLong offset = OptionalLong.empty();

  /**
   * Starts the wait for the producers.
   *
   * @param partitions the partition count after the growth
   * @param unevenlyFrom the count before the growth if the new count is not a multiple of it, and
   *     otherwise 0
   */
  GrowthBarrier(TopicPartition partition, int partitions, int unevenlyFrom, Clock clock) {
    this.partition = partition;
    this.partitions = partitions;
    this.unevenlyFrom = unevenlyFrom;
    this.clock = clock;
    detectedAtNanos = clock.nanoTime();
  }

  int partitions() {
    return partitions;
  }

  /**
   * Finds the barrier's offset, if that is possible yet. After an uneven growth the partition must
   * stop at its barrier, so the barrier is placed early, at the timestamp of the first record in
   * any added partition. Otherwise the barrier is the partition's end offset once every producer
   * has refreshed its metadata.
   */
  void locate(WorkerConsumer consumer) {
    if (offset.isPresent()) {
      return;
    }
    OptionalLong switched =
        unevenlyFrom == 0 ? OptionalLong.empty() : firstAddedTimestamp(consumer);
    if (switched.isPresent()
        || clock.nanoTime() - detectedAtNanos > PRODUCER_REFRESH_DELAY.toNanos()) {
      List<TopicPartition> own = List.of(partition);
      long end = requireNonNull(consumer.endOffsets(own).get(partition));
      OffsetAndTimestamp first =
          switched.isEmpty()
              ? null
              : consumer.offsetsForTime(own, switched.getAsLong()).get(partition);
      offset = OptionalLong.of(first == null ? end : first.offset());
    }
  }

  /**
   * The offset from which the partition's records must wait for the other old partitions. Only an
   * uneven growth has such a limit.
   */
  OptionalLong limit() {
    return unevenlyFrom == 0 ? OptionalLong.empty() : offset;
  }

  boolean isReachedAt(long written) {
    return offset.isPresent() && written >= offset.getAsLong();
  }

  private OptionalLong firstAddedTimestamp(WorkerConsumer consumer) {
    List<TopicPartition> added =
        IntStream.range(unevenlyFrom, partitions)
            .mapToObj(number -> new TopicPartition(partition.topic(), number))
            .toList();
    return consumer.offsetsForTime(added, 0).values().stream()
        .mapToLong(OffsetAndTimestamp::timestamp)
        .min();
  }
}
