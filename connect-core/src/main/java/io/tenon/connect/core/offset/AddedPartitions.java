package io.tenon.connect.core.offset;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.worker.BrokerUnavailableException;
import io.tenon.connect.core.worker.WorkerConsumer;
import io.tenon.connect.core.worker.WorkerConsumer.Topic;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a key's changes in order when its topic gains partitions, and the key moves to another. It
 * is a barrier among all of a connector's tasks: the records from before the growth are written
 * first. Each partition says in its {@link CommitMetadata} that it has reached the barrier.
 *
 * <p>If the new number of partitions is a multiple of the old, keys move only to added partitions,
 * so only those wait. Otherwise keys move among the old ones too. Each of those then stops at its
 * first record that is as late as the first record of an added partition.
 */
final class AddedPartitions {
  private static final Logger LOG = LoggerFactory.getLogger(AddedPartitions.class);
  private static final Duration CHECK_INTERVAL = Duration.ofMillis(250);

  private final WorkerConsumer consumer;
  private final GroupOffsets offsets;
  private final boolean keepsOrder;
  private final Map<TopicPartition, Barrier> approaching = new HashMap<>();
  private final Set<TopicPartition> waiting = new HashSet<>();
  private int checkedMetadata = -1;
  private long nextCheck = System.nanoTime();
  private boolean commitWanted;

  /**
   * A partition's place at the barrier.
   *
   * @param offset its first record that may be from after the growth
   * @param partitions how many the topic has after the growth
   * @param stops whether the partition's later records must wait for the other partitions
   */
  private record Barrier(long offset, int partitions, boolean stops) {}

  /** If the order of a key's changes does not matter to the sink, no partition ever waits. */
  AddedPartitions(WorkerConsumer consumer, GroupOffsets offsets, boolean keepsOrder) {
    this.consumer = consumer;
    this.offsets = offsets;
    this.keepsOrder = keepsOrder;
  }

  /**
   * After {@link GroupOffsets#assign}. The partitions wait until it is known that they need not.
   */
  void assign(Set<TopicPartition> partitions) {
    checkedMetadata = -1;
    if (keepsOrder) {
      waiting.addAll(partitions);
      release();
      if (!waiting.isEmpty()) {
        LOG.info("{} wait for the records from before their topics gained partitions", waiting);
      }
    }
  }

  void revoke(Collection<TopicPartition> partitions) {
    partitions.forEach(approaching::remove);
    partitions.forEach(waiting::remove);
  }

  /** The offset of each partition from which records must wait. Ask before each poll is taken. */
  Map<TopicPartition, Long> limits() {
    if (keepsOrder) {
      consumer.keepMetadataFresh();
    }
    int version = consumer.metadataVersion();
    if (version != checkedMetadata) {
      try {
        offsets.ownMetadata().forEach(this::findBarrier);
        checkedMetadata = version;
      } catch (BrokerUnavailableException e) {
        LOG.debug("The barrier of added partitions is not known yet", e);
      }
    }
    Map<TopicPartition, Long> limits = new HashMap<>();
    approaching.forEach(
        (partition, barrier) -> {
          if (barrier.stops) {
            limits.put(partition, barrier.offset);
          }
        });
    return limits;
  }

  /** A record of the partition has met its limit. */
  void stopped(TopicPartition partition) {
    waiting.add(partition);
  }

  /**
   * Notes the partitions that have reached the barrier, and releases those that may go on.
   *
   * @param firstOpen gives each partition's first offset that is buffered and not written
   */
  void advance(Supplier<Map<TopicPartition, Long>> firstOpen) {
    if (!isActive() || System.nanoTime() - nextCheck < 0) {
      return;
    }
    nextCheck = System.nanoTime() + CHECK_INTERVAL.toNanos();
    try {
      Map<TopicPartition, Long> open = firstOpen.get();
      for (TopicPartition partition : List.copyOf(approaching.keySet())) {
        Barrier barrier = requireNonNull(approaching.get(partition));
        if (open.getOrDefault(partition, Long.MAX_VALUE) >= barrier.offset
            && consumer.position(partition) >= barrier.offset) {
          approaching.remove(partition);
          offsets.reached(partition, barrier.partitions);
          waiting.add(partition);
          commitWanted = true;
        }
      }
    } catch (BrokerUnavailableException e) {
      LOG.debug("A partition's position is not known for now", e);
    }
    release();
  }

  /** The partitions to keep paused. */
  Set<TopicPartition> waiting() {
    return waiting;
  }

  /** Whether other tasks wait for news that this task's next commit carries. */
  boolean wantsCommit() {
    return commitWanted;
  }

  void committing() {
    commitWanted = false;
  }

  /** Whether {@link #advance} has work to do. */
  boolean isActive() {
    return !approaching.isEmpty() || !waiting.isEmpty();
  }

  private void findBarrier(TopicPartition partition, CommitMetadata metadata) {
    Topic topic = consumer.topic(partition.topic());
    Barrier known = approaching.get(partition);
    if (topic == null
        || !metadata.isOf(topic)
        || topic.partitions() <= (known == null ? metadata.partitions() : known.partitions)) {
      return;
    }
    if (!keepsOrder) {
      offsets.reached(partition, topic.partitions());
      return;
    }
    boolean stops = topic.partitions() % metadata.partitions() != 0;
    List<TopicPartition> own = List.of(partition);
    long end = requireNonNull(consumer.endOffsets(own).get(partition));
    OptionalLong growth =
        stops
            ? firstTimestamp(partition.topic(), metadata.partitions(), topic.partitions())
            : OptionalLong.empty();
    OffsetAndTimestamp first =
        growth.isEmpty() ? null : consumer.firstSince(own, growth.getAsLong()).get(partition);
    approaching.put(
        partition, new Barrier(first == null ? end : first.offset(), topic.partitions(), stops));
  }

  private OptionalLong firstTimestamp(String topic, int fromPartition, int toPartition) {
    List<TopicPartition> added =
        IntStream.range(fromPartition, toPartition)
            .mapToObj(number -> new TopicPartition(topic, number))
            .toList();
    return consumer.firstSince(added, 0).values().stream()
        .mapToLong(OffsetAndTimestamp::timestamp)
        .min();
  }

  private void release() {
    if (waiting.isEmpty()) {
      return;
    }
    try {
      Map<String, Topic> topics = offsets.topicsOf(waiting);
      Map<String, Set<Integer>> reached = new HashMap<>();
      for (Map.Entry<TopicPartition, OffsetAndMetadata> each :
          offsets.committed(topics).entrySet()) {
        String topic = each.getKey().topic();
        CommitMetadata metadata = CommitMetadata.of(each.getValue());
        if (metadata != null && metadata.isOf(requireNonNull(topics.get(topic)))) {
          reached.computeIfAbsent(topic, first -> new HashSet<>()).add(metadata.partitions());
        }
      }
      Map<TopicPartition, CommitMetadata> own = offsets.ownMetadata();
      waiting.removeIf(
          partition ->
              !approaching.containsKey(partition)
                  && !mustWait(
                      partition,
                      own.get(partition),
                      reached.getOrDefault(partition.topic(), Set.of())));
    } catch (BrokerUnavailableException e) {
      LOG.debug("The other partitions' offsets are not known for now", e);
    }
  }

  /** Whether a partition that is behind the barrier may hold older changes of this one's keys. */
  private static boolean mustWait(
      TopicPartition partition, @Nullable CommitMetadata own, Set<Integer> reachedByAny) {
    return own != null
        && reachedByAny.stream()
            .filter(before -> before < own.partitions())
            .anyMatch(before -> partition.partition() >= before || own.partitions() % before != 0);
  }
}
