package io.tenon.connect.core.offset;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.time.Timer;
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
 * Keeps each key's changes in order when a topic gains partitions. Growth moves keys to other
 * partitions, and Kafka keeps no order between partitions, so a key's new change could be written
 * first and then be overwritten by its old change.
 *
 * <p>The invariant is that no record is admitted while another partition may hold an older,
 * unwritten change of the same key. The partitions may belong to different tasks, which publish
 * their progress in their {@link CommitMetadata}. Each old partition gets a {@link GrowthBarrier},
 * and its task commits the new partition count once the partition is written up to that barrier.
 * Until then, keys move in one of two ways:
 *
 * <ul>
 *   <li>If the new count is a multiple of the old count, keys move only to added partitions. An
 *       added partition is read in rounds. A round reads the added partition's end offset, then
 *       reads the old partitions' end offsets, and admits its records once the old partitions are
 *       written that far.
 *   <li>After any other (uneven) growth, keys also move among the old partitions. Each old
 *       partition then stops at its barrier, and all partitions wait until every old partition has
 *       got there.
 * </ul>
 */
final class AddedPartitions {
  private static final Logger LOG = LoggerFactory.getLogger(AddedPartitions.class);
  private static final Duration CHECK_INTERVAL = Duration.ofMillis(250);

  private final WorkerConsumer consumer;
  private final GroupOffsets offsets;
  private final boolean keepsOrder;
  private final Clock clock;
  private final Timer checkTimer;

  /** The barrier of each old partition of this task that has not yet been written that far. */
  private final Map<TopicPartition, GrowthBarrier> barriers = new HashMap<>();

  /** For each partition that depends on others, the offset before which records are admitted. */
  private final Map<TopicPartition, Long> admittedUpTo = new HashMap<>();

  private final Map<TopicPartition, AdmissionRound> rounds = new HashMap<>();

  /** For each paused partition, the offset of the first record that was not admitted. */
  private final Map<TopicPartition, Long> pausedAt = new HashMap<>();

  private int checkedMetadataVersion = -1;
  private boolean commitWanted;

  private record AdmissionRound(long end, Map<TopicPartition, Long> endsOfOlder) {}

  /** No partition ever waits unless {@code keepsOrder} is true. */
  AddedPartitions(WorkerConsumer consumer, GroupOffsets offsets, boolean keepsOrder, Clock clock) {
    this.consumer = consumer;
    this.offsets = offsets;
    this.keepsOrder = keepsOrder;
    this.clock = clock;
    checkTimer = new Timer(clock);
  }

  /**
   * Call this after {@link GroupOffsets#assign}. A new partition admits no record until the
   * committed metadata shows that it depends on no other partition.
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

  /**
   * Returns, for each limited partition, the offset from which its records must wait. Call this
   * before accepting each poll.
   */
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

  /** Pauses the partition at a record that is past its limit. The record will be read again. */
  void pausedAt(TopicPartition partition, long offset) {
    pausedAt.put(partition, offset);
  }

  /**
   * Records the progress of this task's old partitions, and raises each limit as far as the other
   * tasks' progress allows.
   *
   * @param firstUnwritten gives each partition's first offset that is buffered and not yet written
   */
  void advance(Supplier<Map<TopicPartition, Long>> firstUnwritten) {
    if (isActive() && checkTimer.isDue()) {
      checkTimer.dueIn(CHECK_INTERVAL);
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

  /** Whether other tasks are waiting for progress that this task's next commit will publish. */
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
    // The topic may have grown twice, and keys may then move out of a partition that the first
    // growth added. So the counts that the other partitions have committed matter too.
    Set<Integer> before = new HashSet<>(Set.of(own.partitions()));
    Map<String, Topic> topics = Map.of(partition.topic(), topic);
    metadataIn(offsets.committed(topics), topics)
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
      Long uncommitted =
          firstUnwritten.containsKey(partition)
              ? firstUnwritten.get(partition)
              : pausedAt.get(partition);
      long written = uncommitted == null ? consumer.position(partition) : uncommitted;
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
    Map<String, Topic> topics = offsets.topicsOf(admittedUpTo.keySet());
    Map<TopicPartition, OffsetAndMetadata> committed = offsets.committed(topics);
    Map<TopicPartition, CommitMetadata> all = metadataIn(committed, topics);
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
        admitRound(partition, older, committed);
      }
    }
  }

  private void admitRound(
      TopicPartition partition,
      Map<TopicPartition, CommitMetadata> older,
      Map<TopicPartition, OffsetAndMetadata> committed) {
    AdmissionRound round = rounds.get(partition);
    if (round == null) {
      long end = requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
      round = new AdmissionRound(end, consumer.endOffsets(older.keySet()));
      rounds.put(partition, round);
    }
    if (CommittedProgress.behind(round.endsOfOlder, committed).keySet().stream()
        .noneMatch(older::containsKey)) {
      admittedUpTo.put(partition, round.end);
      rounds.remove(partition);
    }
  }

  /**
   * Whether the other partition has not reached its barrier, and keys can move from it to {@code
   * partition}, whose own committed partition count is {@code count}.
   */
  private static boolean mayHoldOlderChanges(
      Map.Entry<TopicPartition, CommitMetadata> other, TopicPartition partition, int count) {
    int before = other.getValue().partitions();
    return other.getKey().topic().equals(partition.topic())
        && !other.getKey().equals(partition)
        && before < count
        && (partition.partition() >= before || count % before != 0);
  }

  /** The committed metadata of all partitions of these topics, whichever task committed it. */
  private static Map<TopicPartition, CommitMetadata> metadataIn(
      Map<TopicPartition, OffsetAndMetadata> committed, Map<String, Topic> topics) {
    Map<TopicPartition, CommitMetadata> siblings = new HashMap<>();
    for (Map.Entry<TopicPartition, OffsetAndMetadata> each : committed.entrySet()) {
      CommitMetadata metadata = CommitMetadata.of(each.getValue());
      if (metadata != null && metadata.isOf(requireNonNull(topics.get(each.getKey().topic())))) {
        siblings.put(each.getKey(), metadata);
      }
    }
    return siblings;
  }

  /** Ignores an outage of the brokers, because the next poll repeats the work. */
  private static void tolerateOutage(Runnable work) {
    try {
      work.run();
    } catch (BrokerUnavailableException e) {
      LOG.debug("The state of added partitions is not known for now", e);
    }
  }
}
