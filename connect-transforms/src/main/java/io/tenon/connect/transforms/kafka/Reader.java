package io.tenon.connect.transforms.kafka;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.plugin.TaskThreads;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** A consumer of assigned partitions, whose failures are sorted. For one thread. */
public final class Reader implements AutoCloseable {
  private static final Duration POLL_LIMIT = Duration.ofMillis(100);
  private static final Duration POSITION_LIMIT = Duration.ofSeconds(5);

  private final ClientOptions options;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Set<TopicPartition> assigned = new HashSet<>();

  public Reader(ClientOptions options) {
    this.options = options;
    consumer = options.consumer();
  }

  /** Starts on those of these partitions that it does not read yet, each at its offset. */
  public void include(Map<TopicPartition, Long> offsets) {
    List<TopicPartition> added = offsets.keySet().stream().filter(assigned::add).toList();
    if (!added.isEmpty()) {
      consumer.assign(assigned);
      added.forEach(partition -> consumer.seek(partition, requireNonNull(offsets.get(partition))));
    }
  }

  /** An offset that is out of range shows as an outage: start again, and check the offsets. */
  public ConsumerRecords<byte[], byte[]> poll() {
    if (assigned.isEmpty()) {
      TaskThreads.pause(POLL_LIMIT);
      return ConsumerRecords.empty();
    }
    return sorting(() -> consumer.poll(POLL_LIMIT));
  }

  /** The next offset of each partition. It also passes transaction markers and aborted records. */
  public Map<TopicPartition, Long> positions() {
    Map<TopicPartition, Long> positions = new HashMap<>();
    assigned.forEach(
        partition ->
            positions.put(partition, sorting(() -> consumer.position(partition, POSITION_LIMIT))));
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

  private <T> T sorting(Supplier<T> call) {
    try {
      return call.get();
    } catch (VirtualMachineError | LinkageError e) {
      throw e;
    } catch (RuntimeException | Error e) {
      // Whatever else has killed the consumer, a new one may do.
      throw Brokers.sorted(options, e);
    }
  }
}
