package io.tenon.connect.transforms.kafka;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.cluster.ClientOptions;
import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.core.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * A consumer of explicitly assigned partitions that classifies its failures. It is not thread-safe.
 */
public final class PartitionReader implements AutoCloseable {
  private static final Duration POLL_TIMEOUT = Duration.ofMillis(100);
  private static final Duration POSITION_TIMEOUT = Duration.ofSeconds(5);

  private final ClientOptions options;
  private final Clock clock;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Set<TopicPartition> assigned = new HashSet<>();

  public PartitionReader(ClientOptions options, Clock clock) {
    this.options = options;
    this.clock = clock;
    consumer = options.consumer();
  }

  /**
   * Assigns the partitions that are not yet assigned, and seeks each to its offset. Like {@link
   * #poll}, it throws {@link TruncatedLogException} if a record that was read is no longer in the
   * log.
   */
  public void include(
      Map<TopicPartition, Long> offsets, Map<TopicPartition, LastReadRecord> lastRead) {
    List<TopicPartition> added = offsets.keySet().stream().filter(assigned::add).toList();
    if (added.isEmpty()) {
      return;
    }
    consumer.assign(assigned);
    added.forEach(partition -> consumer.seek(partition, requireNonNull(offsets.get(partition))));
    Map<TopicPartition, LastReadRecord> toCheck = new HashMap<>(lastRead);
    toCheck.keySet().retainAll(Set.copyOf(added));
    if (!toCheck.isEmpty()) {
      requireStillThere(toCheck);
      toCheck.forEach(
          (partition, last) -> {
            long next = requireNonNull(offsets.get(partition));
            // The transaction markers between the two offsets may have a later epoch, so this seek
            // gives no epoch.
            if (next != last.offset() + 1) {
              consumer.seek(partition, next);
            }
          });
    }
  }

  /** Pauses these partitions, and resumes all others. */
  public void pauseOnly(Set<TopicPartition> partitions) {
    consumer.resume(assigned.stream().filter(each -> !partitions.contains(each)).toList());
    consumer.pause(partitions);
  }

  /**
   * An offset that is out of range is reported as an outage. The caller should then start again and
   * check its offsets.
   */
  public ConsumerRecords<byte[], byte[]> poll() {
    if (assigned.isEmpty()) {
      clock.sleep(POLL_TIMEOUT);
      return ConsumerRecords.empty();
    }
    return classifyFailures(() -> consumer.poll(POLL_TIMEOUT));
  }

  /**
   * The next offset of each partition, which is past any transaction markers and aborted records
   * that the consumer has skipped.
   */
  public Map<TopicPartition, Long> positions() {
    Map<TopicPartition, Long> positions = new HashMap<>();
    assigned.forEach(
        partition ->
            positions.put(
                partition, classifyFailures(() -> consumer.position(partition, POSITION_TIMEOUT))));
    return positions;
  }

  /** How many offsets lie between the positions and the ends. */
  public static long lag(Map<TopicPartition, Long> positions, Map<TopicPartition, Long> ends) {
    return ends.entrySet().stream()
        .mapToLong(end -> Math.max(0, end.getValue() - positions.getOrDefault(end.getKey(), 0L)))
        .sum();
  }

  @Override
  public void close() {
    consumer.close(Duration.ZERO);
  }

  /**
   * A consumer validates a position's epoch before it returns the position, but only if it knows
   * the partition's leader. Asking for the end offsets first makes it find the leaders.
   */
  private void requireStillThere(Map<TopicPartition, LastReadRecord> records) {
    classifyFailures(() -> consumer.endOffsets(records.keySet(), POSITION_TIMEOUT));
    records.forEach(
        (partition, last) ->
            consumer.seek(
                partition,
                new OffsetAndMetadata(last.offset() + 1, Optional.of(last.leaderEpoch()), "")));
    positions();
  }

  private <T> T classifyFailures(Supplier<T> call) {
    try {
      return call.get();
    } catch (VirtualMachineError | LinkageError e) {
      throw e;
    } catch (LogTruncationException e) {
      throw new TruncatedLogException(e);
    } catch (RuntimeException | Error e) {
      // After any other failure, a new consumer may work.
      throw TopicAdmin.classify(options, e);
    }
  }
}
