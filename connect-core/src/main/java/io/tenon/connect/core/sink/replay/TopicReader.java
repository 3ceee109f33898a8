package io.tenon.connect.core.sink.replay;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.cluster.ClientOptions;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.record.RecordPosition;
import io.tenon.connect.core.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.connect.errors.ConnectException;

/** Reads ranges of any topic, and the consumer groups of other connectors. It joins no group. */
final class TopicReader implements AutoCloseable {
  private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration POLL_TIMEOUT = Duration.ofMillis(20);

  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Admin admin;
  private final Clock clock;

  /**
   * Successive records of a partition.
   *
   * @param next the offset to read on from
   */
  record Chunk(List<ConsumerRecord<byte[], byte[]>> records, long next) {}

  TopicReader(ClientOptions options, Clock clock) {
    this.clock = clock;
    // A fetch that waits at a partition's end would hold up the next request to its broker.
    consumer = options.with(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 5).consumer();
    try {
      admin = options.admin();
    } catch (RuntimeException e) {
      consumer.close();
      throw e;
    }
  }

  /** Empty if there is no such topic. */
  Set<TopicPartition> partitions(String topic) {
    return call(() -> consumer.partitionsFor(topic, REQUEST_TIMEOUT)).stream()
        .map(partition -> new TopicPartition(topic, partition.partition()))
        .collect(Collectors.toSet());
  }

  Map<TopicPartition, Long> beginnings(Set<TopicPartition> partitions) {
    return call(() -> consumer.beginningOffsets(partitions, REQUEST_TIMEOUT));
  }

  Map<TopicPartition, Long> ends(Set<TopicPartition> partitions) {
    return call(() -> consumer.endOffsets(partitions, REQUEST_TIMEOUT));
  }

  /** Each partition's first offset at or after the timestamp, or else its end. */
  Map<TopicPartition, Long> offsetsAt(Set<TopicPartition> partitions, long timestamp) {
    Map<TopicPartition, Long> offsets = new HashMap<>(ends(partitions));
    Map<TopicPartition, Long> times = new HashMap<>();
    partitions.forEach(partition -> times.put(partition, Math.max(0, timestamp)));
    call(() -> consumer.offsetsForTimes(times, REQUEST_TIMEOUT))
        .forEach(
            (partition, found) -> {
              if (found != null) {
                offsets.put(partition, found.offset());
              }
            });
    return offsets;
  }

  /** Reads some of the range, which must not be empty nor pass the partition's end. */
  Chunk read(TopicPartition partition, long from, long to) {
    return call(
        () -> {
          if (!consumer.assignment().contains(partition)) {
            consumer.assign(List.of(partition));
            consumer.seek(partition, from);
          } else if (consumer.position(partition, REQUEST_TIMEOUT) != from) {
            consumer.seek(partition, from);
          }
          long deadline = clock.nanoTime() + REQUEST_TIMEOUT.toNanos();
          while (clock.nanoTime() - deadline < 0) {
            List<ConsumerRecord<byte[], byte[]>> records =
                consumer.poll(POLL_TIMEOUT).records(partition);
            long next = consumer.position(partition, REQUEST_TIMEOUT);
            if (next > from) {
              return new Chunk(
                  records.stream().filter(record -> record.offset() < to).toList(),
                  Math.min(next, to));
            }
          }
          throw new OutageException(
              "cannot read " + RecordPosition.of(partition, from) + " in time", null);
        });
  }

  /** The offsets that a connector has committed. */
  Map<TopicPartition, OffsetAndMetadata> committed(String connector) {
    Map<TopicPartition, OffsetAndMetadata> offsets =
        new HashMap<>(
            ofGroup(
                admin.listConsumerGroupOffsets(groupOf(connector)).partitionsToOffsetAndMetadata(),
                Map.of()));
    offsets.values().removeIf(Objects::isNull);
    return offsets;
  }

  boolean isRunning(String connector) {
    return ofGroup(admin.describeConsumerGroups(List.of(groupOf(connector))).all(), Map.of())
        .values()
        .stream()
        .anyMatch(group -> !group.members().isEmpty());
  }

  @Override
  public void close() {
    try (consumer) {
      admin.close(Duration.ZERO);
    }
  }

  private static String groupOf(String connector) {
    return "connect-" + connector;
  }

  private static <T> T ofGroup(KafkaFuture<T> answer, T ofNoGroup) {
    try {
      return answer.get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof GroupIdNotFoundException) {
        return ofNoGroup;
      }
      throw classify(requireNonNullElse(e.getCause(), e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ConnectException("Interrupted while waiting for the brokers", e);
    }
  }

  private static <T> T call(Supplier<T> request) {
    try {
      return request.get();
    } catch (ConnectException e) {
      throw e;
    } catch (KafkaException e) {
      throw classify(e);
    }
  }

  /**
   * An offset goes out of range when retention overtakes the reader, which the next try notices.
   */
  private static ConnectException classify(Throwable failure) {
    String problem = "cannot read what followed the dead letters: " + failure.getMessage();
    if (failure instanceof RetriableException || failure instanceof OffsetOutOfRangeException) {
      return new OutageException(problem, failure);
    }
    return new MisconfigurationException(
        failure instanceof AuthorizationException
            ? problem
                + "; let this connector's consumer read the original topics, and describe the"
                + " consumer group of the connector that rejected the records"
            : problem,
        failure);
  }
}
