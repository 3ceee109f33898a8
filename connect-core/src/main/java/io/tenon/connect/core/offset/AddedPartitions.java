package io.tenon.connect.core.offset;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.worker.BrokerUnavailableException;
import io.tenon.connect.core.worker.WorkerConsumer;
import io.tenon.connect.core.worker.WorkerConsumer.Topic;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a key's changes in order when its topic gains partitions, and the key moves to another. It
 * works among all of a connector's tasks, which tell one another their progress in their {@link
 * CommitMetadata}. Each old partition heads for a {@link GrowthBarrier}, and says when it is there.
 *
 * <p>Until then, an added partition is read in rounds. A round notes its end and then the ends of
 * the old partitions, and admits its records once the old ones are written that far. If the new
 * number of partitions is no multiple of the old, keys also move among the old partitions. Then all
 * partitions wait until each old one is at its barrier.
 */
final class AddedPartitions {
  private static final Logger LOG = LoggerFactory.getLogger(AddedPartitions.class);
  private static final Duration CHECK_INTERVAL = Duration.ofMillis(250);

  private final WorkerConsumer consumer;
  private final GroupOffsets offsets;
  private final boolean keepsOrder;
  private final Clock clock;
  private final Map<TopicPartition, GrowthBarrier> barriers = new HashMap<>();

  /** For a partition that depends on others, the offset before which its records are admitted. */
  private final Map<TopicPartition, Long> admittedUpTo = new HashMap<>();

  private final Map<TopicPartition, Round> rounds = new HashMap<>();

  /** The offset of the record at which each paused partition has met its limit. */
  private final Map<TopicPartition, Long> pausedAt = new HashMap<>();

  private int checkedMetadataVersion = -1;
  private long nextCheck;
  private boolean commitWanted;

  private record Round(long end, Map<TopicPartition, Long> endsOfOlder) {}

  /** If the order of a key's changes does not matter to the sink, no partition ever waits. */
  AddedPartitions(WorkerConsumer consumer, GroupOffsets offsets, boolean keepsOrder, Clock clock) {
    this.consumer = consumer;
    this.offsets = offsets;
    this.keepsOrder = keepsOrder;
    this.clock = clock;
    nextCheck = clock.nanoTime();
  }

  /**
   * After {@link GroupOffsets#assign}. The partitions wait until it is known that they need not.
   */
  void assign(Set<TopicPartition> partitions) {
    checkedMetadataVersion = -1;
    if (keepsOrder) {
      partitions.forEach(partition -> admittedUpTo.put(partition, 0L));
      tolerateOutage(this::admit);
    }
  }

  void revoke(Collection<TopicPartition> partitions) {
    for (Map<TopicPartition, ?> each : List.of(barriers, admittedUpTo, rounds, pausedAt)) {
      partitions.forEach(each::remove);
    }
  }

  /** The offset of each partition from which records must wait. Ask before each poll is taken. */
  Map<TopicPartition, Long> limits() {
    if (keepsOrder) {
      consumer.keepMetadataFresh();
    }
    tolerateOutage(
        () -> {
          int version = consumer.metadataVersion();
          if (version != checkedMetadataVersion) {
            offsets.ownMetadata().forEach(this::detectGrowth);
            checkedMetadataVersion = version;
          }
          barriers.values().forEach(barrier -> barrier.locate(consumer));
        });
    return knownLimits();
  }

  /** The partition's record at this offset has met its limit, and will be read again. */
  void pausedAt(TopicPartition partition, long offset) {
    pausedAt.put(partition, offset);
  }

  /**
   * Notes the progress of this task's old partitions, and admits what the other tasks' allows.
   *
   * @param firstUnwritten gives each partition's first offset that is buffered and not written
   */
  void advance(Supplier<Map<TopicPartition, Long>> firstUnwritten) {
    if (isActive() && clock.nanoTime() - nextCheck >= 0) {
      nextCheck = clock.nanoTime() + CHECK_INTERVAL.toNanos();
      tolerateOutage(() -> recordProgress(firstUnwritten.get()));
      tolerateOutage(this::admit);
      Map<TopicPartition, Long> limits = knownLimits();
      pausedAt
          .entrySet()
          .removeIf(at -> at.getValue() < limits.getOrDefault(at.getKey(), Long.MAX_VALUE));
    }
  }

  /** The partitions to keep paused. */
  Set<TopicPartition> paused() {
    return pausedAt.keySet();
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
    return !barriers.isEmpty() || !admittedUpTo.isEmpty() || !pausedAt.isEmpty();
  }

  private Map<TopicPartition, Long> knownLimits() {
    Map<TopicPartition, Long> limits = new HashMap<>(admittedUpTo);
    barriers.forEach(
        (partition, barrier) ->
            barrier.limit().ifPresent(offset -> limits.merge(partition, offset, Math::min)));
    return limits;
  }

  private void detectGrowth(TopicPartition partition, CommitMetadata own) {
    Topic topic = consumer.topic(partition.topic());
    GrowthBarrier known = barriers.get(partition);
    if (topic == null
        || !own.isOf(topic)
        || topic.partitions() <= (known == null ? own.partitions() : known.partitions())) {
      return;
    }
    if (!keepsOrder) {
      offsets.recordBarrierReached(partition, topic.partitions());
      return;
    }
    // The topic may have grown twice, and an earlier added partition have keys that move back.
    Set<Integer> before = new HashSet<>(Set.of(own.partitions()));
    committedMetadata(Map.of(partition.topic(), topic))
        .values()
        .forEach(each -> before.add(each.partitions()));
    int uneven =
        before.stream()
            .filter(count -> count < topic.partitions() && topic.partitions() % count != 0)
            .max(Integer::compare)
            .orElse(0);
    LOG.info("The topic of {} has grown to {} partitions", partition, topic.partitions());
    barriers.put(partition, new GrowthBarrier(partition, topic.partitions(), uneven, clock));
  }

  private void recordProgress(Map<TopicPartition, Long> firstUnwritten) {
    for (TopicPartition partition : List.copyOf(barriers.keySet())) {
      GrowthBarrier barrier = requireNonNull(barriers.get(partition));
      Long open =
          firstUnwritten.containsKey(partition)
              ? firstUnwritten.get(partition)
              : pausedAt.get(partition);
      long written = open == null ? consumer.position(partition) : open;
      commitWanted |= offsets.recordWritten(partition, written);
      if (barrier.isReachedAt(written)) {
        barriers.remove(partition);
        offsets.recordBarrierReached(partition, barrier.partitions());
        admittedUpTo.putIfAbsent(partition, written);
        commitWanted = true;
      }
    }
  }

  private void admit() {
    if (admittedUpTo.isEmpty()) {
      return;
    }
    Map<TopicPartition, CommitMetadata> all =
        committedMetadata(offsets.topicsOf(admittedUpTo.keySet()));
    Map<TopicPartition, CommitMetadata> own = offsets.ownMetadata();
    for (TopicPartition partition : List.copyOf(admittedUpTo.keySet())) {
      int count = requireNonNull(own.get(partition)).partitions();
      Map<TopicPartition, CommitMetadata> older = new HashMap<>(all);
      older.entrySet().removeIf(other -> !mayHoldOlderChanges(other, partition, count));
      if (older.isEmpty()) {
        admittedUpTo.remove(partition);
        rounds.remove(partition);
      } else if (pausedAt.containsKey(partition)
          && older.values().stream().allMatch(other -> count % other.partitions() == 0)) {
        admitRound(partition, older);
      }
    }
  }

  private void admitRound(TopicPartition partition, Map<TopicPartition, CommitMetadata> older) {
    Round round = rounds.get(partition);
    if (round == null) {
      long end = requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
      round = new Round(end, consumer.endOffsets(older.keySet()));
      rounds.put(partition, round);
    }
    for (Map.Entry<TopicPartition, Long> end : round.endsOfOlder.entrySet()) {
      CommitMetadata other = older.get(end.getKey());
      if (other != null && other.written() < end.getValue()) {
        return;
      }
    }
    admittedUpTo.put(partition, round.end);
    rounds.remove(partition);
  }

  /** Whether another partition is short of its barrier, and keys move from it to this one. */
  private static boolean mayHoldOlderChanges(
      Map.Entry<TopicPartition, CommitMetadata> other, TopicPartition partition, int count) {
    int before = other.getValue().partitions();
    return other.getKey().topic().equals(partition.topic())
        && !other.getKey().equals(partition)
        && before < count
        && (partition.partition() >= before || count % before != 0);
  }

  /** What Kafka has for the partitions of these topics, whichever task committed it. */
  private Map<TopicPartition, CommitMetadata> committedMetadata(Map<String, Topic> topics) {
    Map<TopicPartition, CommitMetadata> siblings = new HashMap<>();
    for (Map.Entry<TopicPartition, OffsetAndMetadata> each : offsets.committed(topics).entrySet()) {
      CommitMetadata metadata = CommitMetadata.of(each.getValue());
      if (metadata != null && metadata.isOf(requireNonNull(topics.get(each.getKey().topic())))) {
        siblings.put(each.getKey(), metadata);
      }
    }
    return siblings;
  }

  /** Work that the brokers cannot answer now is tried again at the next call. */
  private static void tolerateOutage(Runnable work) {
    try {
      work.run();
    } catch (BrokerUnavailableException e) {
      LOG.debug("The state of added partitions is not known for now", e);
    }
  }
}
