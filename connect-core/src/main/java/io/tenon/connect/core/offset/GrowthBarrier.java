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
 * The offset of an old partition before which producers chose partitions as they did before the
 * topic grew. It is not known when the sink hears of the growth, since producers hear of it later.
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
   * @param partitions how many the topic has after the growth
   * @param unevenlyFrom how many it had before, if that does not divide the new number, or else 0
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
   * Finds the offset if it can be known by now. After an uneven growth, the partition has to stop
   * there, so the barrier is as early as the first record of an added partition. Otherwise it is
   * the partition's end once every producer has heard.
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

  /** The offset from which the partition's records must wait for the other old partitions. */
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
