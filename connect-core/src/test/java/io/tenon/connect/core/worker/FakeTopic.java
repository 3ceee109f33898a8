package io.tenon.connect.core.worker;

import static java.util.stream.Collectors.toMap;

import io.tenon.connect.core.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.clients.Metadata;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.clients.consumer.OffsetResetStrategy;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.internals.ClusterResourceListeners;
import org.apache.kafka.common.utils.LogContext;
import org.apache.kafka.connect.sink.SinkRecord;

/**
 * The topic {@code t} and one consumer group's offsets, in memory. A record is only its timestamp.
 */
public final class FakeTopic {
  private final List<List<Long>> timestamps = new ArrayList<>();
  private final Map<TopicPartition, Long> positions = new HashMap<>();
  private final Map<TopicPartition, OffsetAndMetadata> committed = new HashMap<>();

  public FakeTopic(int partitions) {
    growTo(partitions);
  }

  public static TopicPartition partition(int number) {
    return new TopicPartition("t", number);
  }

  public FakeTopic growTo(int partitions) {
    while (timestamps.size() < partitions) {
      timestamps.add(new ArrayList<>());
    }
    return this;
  }

  public FakeTopic append(int partition, long timestamp) {
    timestamps.get(partition).add(timestamp);
    return this;
  }

  /** Returns the partition's records from its position on, and moves the position past them. */
  public List<SinkRecord> poll(TopicPartition partition) {
    long from = position(partition);
    positions.put(partition, end(partition));
    return LongStream.range(from, end(partition))
        .mapToObj(
            offset -> new SinkRecord("t", partition.partition(), null, null, null, null, offset))
        .toList();
  }

  public long position(TopicPartition partition) {
    return positions.getOrDefault(partition, 0L);
  }

  public void seek(Map<TopicPartition, Long> offsets) {
    positions.putAll(offsets);
  }

  public void commit(Map<TopicPartition, OffsetAndMetadata> offsets) {
    committed.putAll(offsets);
  }

  /** A consumer that sees each change to the topic at once. */
  public WorkerConsumer consumer(Clock clock) {
    return new WorkerConsumer(
        new FakeConsumer(), new FakeMetadata(), Duration.ofSeconds(1), true, true, clock);
  }

  private long end(TopicPartition partition) {
    return timestamps.get(partition.partition()).size();
  }

  private final class FakeMetadata extends Metadata {
    FakeMetadata() {
      super(0, 0, 0, new LogContext(), new ClusterResourceListeners());
    }

    @Override
    public Cluster fetch() {
      List<PartitionInfo> partitions =
          IntStream.range(0, timestamps.size())
              .mapToObj(number -> new PartitionInfo("t", number, null, null, null))
              .toList();
      return new Cluster("cluster", List.of(), partitions, Set.of(), Set.of());
    }

    @Override
    public int updateVersion() {
      return timestamps.size();
    }
  }

  private final class FakeConsumer extends MockConsumer<byte[], byte[]> {
    FakeConsumer() {
      super(OffsetResetStrategy.EARLIEST);
    }

    @Override
    public Map<TopicPartition, OffsetAndMetadata> committed(
        Set<TopicPartition> partitions, Duration timeout) {
      return partitions.stream()
          .filter(committed::containsKey)
          .collect(toMap(each -> each, committed::get));
    }

    @Override
    public void commitSync(Map<TopicPartition, OffsetAndMetadata> offsets, Duration timeout) {
      commit(offsets);
    }

    @Override
    public long position(TopicPartition partition, Duration timeout) {
      return FakeTopic.this.position(partition);
    }

    @Override
    public Map<TopicPartition, Long> beginningOffsets(
        Collection<TopicPartition> partitions, Duration timeout) {
      return partitions.stream().collect(toMap(each -> each, each -> 0L));
    }

    @Override
    public Map<TopicPartition, Long> endOffsets(
        Collection<TopicPartition> partitions, Duration timeout) {
      return partitions.stream().collect(toMap(each -> each, FakeTopic.this::end));
    }

    @Override
    public Map<TopicPartition, OffsetAndTimestamp> offsetsForTimes(
        Map<TopicPartition, Long> times, Duration timeout) {
      Map<TopicPartition, OffsetAndTimestamp> found = new HashMap<>();
      times.forEach(
          (partition, time) -> {
            List<Long> log = timestamps.get(partition.partition());
            IntStream.range(0, log.size())
                .filter(offset -> log.get(offset) >= time)
                .findFirst()
                .ifPresent(
                    offset ->
                        found.put(partition, new OffsetAndTimestamp(offset, log.get(offset))));
          });
      return found;
    }
  }
}
