package io.tenon.connect.core.offset;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.cdc.TruncatePoint;
import io.tenon.connect.core.offset.TopicTruncates.Committed;
import io.tenon.connect.core.offset.TruncateState.Phase;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.time.Timer;
import io.tenon.connect.core.worker.BrokerUnavailableException;
import io.tenon.connect.core.worker.WorkerConsumer;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Orders a truncate among the partitions of its topic. The event has no key, so it is in only one
 * of them, and a table's rows do not show which changes came after it. So the table is emptied
 * while no other partition writes, and those partitions then write their later changes again. They
 * may belong to different tasks, which agree through each partition's {@link TruncateState}:
 *
 * <ol>
 *   <li>The partition with the truncate pauses before it, and commits that it is <i>leading</i>.
 *   <li>Each other partition is rewound to before the truncate's time, and commits in the same step
 *       that it is <i>waiting</i>. That goes through {@link GroupOffsets#assign}, which fences a
 *       zombie task. Where that cannot be fenced, the partition first writes all its changes that
 *       precede the truncate, so that the truncate outranks whatever a zombie writes of them.
 *   <li>When all wait, the truncate goes to the writer, with a version above all of theirs.
 *   <li>When the leader's committed offset has passed it, the others are <i>released</i>, with
 *       versions above the truncate's.
 * </ol>
 *
 * <p>From then on each partition drops the events that the truncate covers, however late they are
 * read and however often Debezium sends them. Of two truncates the earlier leads first. None is
 * announced while a partition waits, so a waiting partition can always tell whether its truncate
 * was applied. A task may crash between any two steps.
 */
final class TruncateCoordinator {
  private static final Logger LOG = LoggerFactory.getLogger(TruncateCoordinator.class);
  private static final Duration BUSY_INTERVAL = Duration.ofMillis(100);
  private static final Duration IDLE_INTERVAL = Duration.ofSeconds(2);
  private static final Duration WARNING_INTERVAL = Duration.ofSeconds(15);

  /** A later change is missed only if it is stamped this much before the truncate by two clocks. */
  private static final long CLOCK_MARGIN_MS = 60_000;

  private final WorkerConsumer consumer;
  private final GroupOffsets offsets;
  private final RecordVersions versions;
  private final TruncateOrdering ordering;
  private final TruncateFollowers followers;
  private final Timer checkTimer;
  private final Timer warningTimer;

  /** The partitions that must not be read until the others' states have been looked at. */
  private final Set<TopicPartition> unchecked = new HashSet<>();

  /** For each partition that is paused at a truncate, the state with which it would lead. */
  private final Map<TopicPartition, TruncateState> found = new HashMap<>();

  /** When the last truncate that each partition has found was captured. */
  private final Map<TopicPartition, Long> captured = new HashMap<>();

  /** The offset of each partition's truncate for which all the others wait. */
  private final Map<TopicPartition, Long> admitted = new HashMap<>();

  private boolean commitWanted;
  private boolean inProgress;
  private boolean sharesTopic;

  /** What becomes of a polled record. */
  enum Verdict {
    WRITE,
    DROP,
    /** The partition is paused, and the record will be read again. */
    PAUSE
  }

  TruncateCoordinator(
      WorkerConsumer consumer,
      GroupOffsets offsets,
      RecordVersions versions,
      TruncateOrdering ordering,
      Clock clock) {
    this.consumer = consumer;
    this.offsets = offsets;
    this.versions = versions;
    this.ordering = ordering;
    followers = new TruncateFollowers(consumer, versions, ordering);
    checkTimer = new Timer(clock);
    warningTimer = new Timer(clock);
  }

  /** Call this after {@link GroupOffsets#assign}. */
  void assign(Set<TopicPartition> partitions) {
    for (TopicPartition partition : partitions) {
      if (offsets.truncateOf(partition) != null || (ordering.enabled() && hasSiblings(partition))) {
        unchecked.add(partition);
        checkTimer.dueNow();
      }
    }
  }

  void revoke(Collection<TopicPartition> partitions) {
    unchecked.removeAll(partitions);
    for (Map<TopicPartition, ?> each : List.of(found, captured, admitted)) {
      partitions.forEach(each::remove);
    }
    followers.revoke(partitions);
  }

  /** Whether {@link #judge} would let each of the records be written. A truncate has no key. */
  boolean passesAll(Collection<SinkRecord> poll) {
    return !followers.hasApproaches()
        && unchecked.isEmpty()
        && !offsets.hasTruncates()
        && !(ordering.enabled()
            && poll.stream()
                .anyMatch(each -> each.key() == null && TruncatePoint.isTruncate(each.value())));
  }

  /** Takes each partition's records in order, up to the first at which it pauses. */
  Verdict judge(TopicPartition partition, SinkRecord record) {
    TruncateState state = offsets.truncateOf(partition);
    long offset = record.originalKafkaOffset();
    if (isPaused(partition)) {
      return Verdict.PAUSE;
    } else if (state != null && state.drops(offset, record.value(), ordering.appends())) {
      return Verdict.DROP;
    }
    TruncatePoint point =
        ordering.enabled() && record.key() == null ? TruncatePoint.of(record.value()) : null;
    TruncateFollowers.Approach approach = followers.approachOf(partition);
    if (approach != null) {
      return approach.stopsBefore(record.value()) ? Verdict.PAUSE : Verdict.WRITE;
    } else if (point == null
        || !hasSiblings(partition)
        || admitted.getOrDefault(partition, -1L) == offset) {
      return Verdict.WRITE;
    }
    long stamped = requireNonNullElse(record.timestamp(), 0L);
    long since = Math.max(0, Math.min(stamped, point.time()) - CLOCK_MARGIN_MS);
    captured.put(partition, Envelope.captureTime(record.value()));
    found.put(partition, new TruncateState(Phase.LEADING, point, since, offset));
    checkTimer.dueNow();
    return Verdict.PAUSE;
  }

  /** Takes the steps that the committed states allow. No seek may be pending. */
  void advance(UnwrittenOffsets unwritten) {
    if (!checkTimer.isDue()) {
      return;
    }
    boolean wasBusy = isBusy();
    try {
      Set<TopicPartition> watched = watched();
      inProgress = false;
      if (!watched.isEmpty()) {
        Map<String, WorkerConsumer.Topic> topics = offsets.topicsOf(watched);
        Map<TopicPartition, OffsetAndMetadata> committed = offsets.committed(topics);
        Map<String, TopicTruncates> states = new HashMap<>();
        topics.forEach(
            (name, topic) -> states.put(name, new TopicTruncates(name, topic, committed)));
        for (TopicPartition partition : watched) {
          step(partition, requireNonNull(states.get(partition.topic())), unwritten);
          unchecked.remove(partition);
        }
      }
    } catch (BrokerUnavailableException e) {
      inProgress |= wasBusy;
      LOG.debug("The other partitions' truncates are not known for now", e);
    }
    checkTimer.dueIn(isBusy() ? BUSY_INTERVAL : IDLE_INTERVAL);
  }

  /** The partitions to take over again. The caller drops their buffered records first. */
  Map<TopicPartition, Rewind> rewinds() {
    return followers.rewinds();
  }

  Set<TopicPartition> paused() {
    return isBusy()
        ? offsets.ownMetadata().keySet().stream().filter(this::isPaused).collect(Collectors.toSet())
        : Set.of();
  }

  Map<TopicPartition, Long> atTruncates() {
    captured.keySet().retainAll(found.keySet());
    return Map.copyOf(captured);
  }

  /** The partitions that have been rewound, and wait for a truncate in another partition. */
  Set<TopicPartition> following() {
    Set<TopicPartition> following = new HashSet<>(paused());
    following.removeIf(partition -> !isWaiting(partition));
    return following;
  }

  /** Whether other tasks are waiting for what this task's next commit will publish. */
  boolean wantsCommit() {
    return commitWanted;
  }

  void committing() {
    commitWanted = false;
  }

  /** Whether a truncate is under way. */
  boolean isBusy() {
    return inProgress || !unchecked.isEmpty() || !found.isEmpty() || followers.hasApproaches();
  }

  /** How soon {@link #advance} must be called in order to notice another task's truncate. */
  Optional<Duration> nextCheck() {
    return sharesTopic ? Optional.of(IDLE_INTERVAL) : Optional.empty();
  }

  /** A task that owns a whole topic knows of its truncates without asking the brokers. */
  private Set<TopicPartition> watched() {
    Set<TopicPartition> owned = offsets.ownMetadata().keySet();
    Map<String, Long> counts =
        owned.stream().collect(Collectors.groupingBy(TopicPartition::topic, Collectors.counting()));
    Set<TopicPartition> watched = new HashSet<>();
    boolean busy = isBusy();
    sharesTopic = false;
    for (TopicPartition partition : owned) {
      int partitions = partitionsOf(partition);
      boolean shared =
          ordering.enabled() && partitions > requireNonNull(counts.get(partition.topic()));
      sharesTopic |= shared;
      if (shared || (busy && partitions > 1) || unchecked.contains(partition)) {
        watched.add(partition);
      }
    }
    return watched;
  }

  private void step(TopicPartition partition, TopicTruncates topic, UnwrittenOffsets unwritten) {
    TruncateState state = offsets.truncateOf(partition);
    Committed own = null;
    if (state != null && state.phase() == Phase.LEADING) {
      own = ownLead(partition, state, topic, unwritten.firstOf(partition));
    }
    Committed leader = ordering.enabled() ? topic.leader(own) : null;
    inProgress |= leader != null || topic.hasWaiting();
    if (state != null && state.phase() == Phase.WAITING) {
      inProgress = true;
      followers.endWait(partition, state, topic, leader);
    } else if (leader == null) {
      followers.endApproach(partition);
      announceOrAdopt(partition, topic, unwritten);
    } else if (!leader.partition().equals(partition)) {
      followers.follow(partition, leader.state(), unwritten, found.containsKey(partition));
    } else if (own != null && found.containsKey(partition)) {
      admit(own, topic);
    }
  }

  /** Has a leader's progress committed. Returns its announcement, unless that is over. */
  private @Nullable Committed ownLead(
      TopicPartition partition,
      TruncateState state,
      TopicTruncates topic,
      @Nullable Long unwritten) {
    Committed own =
        new Committed(
            partition, state, unwritten == null ? consumer.position(partition) : unwritten);
    TruncateState met = found.get(partition);
    if (own.isPending()
        && (!ordering.enabled() || (met != null && met.offset() < state.offset()))) {
      offsets.recordTruncate(partition, null);
      commitWanted = true;
      return null;
    }
    Committed seen = topic.of(partition);
    commitWanted |=
        seen == null || !seen.state().equals(state) || seen.isPending() != own.isPending();
    inProgress |= commitWanted;
    return own.isPending() ? own : null;
  }

  /**
   * A partition that is new, or whose offset was set by the user, learns of the last truncate. The
   * others must not stop while a record before the truncate waits for them.
   */
  private void announceOrAdopt(
      TopicPartition partition, TopicTruncates topic, UnwrittenOffsets unwritten) {
    TruncateState met = found.get(partition);
    TruncateState applied = offsets.truncateOf(partition) == null ? topic.lastApplied() : null;
    if (applied != null) {
      offsets.recordTruncate(partition, applied.in(Phase.RELEASED, 0));
      found.remove(partition);
    } else if (met != null
        && !topic.hasWaiting()
        && unwritten.heldOf(partition) == null
        && unwritten.cleared().test(partition, requireNonNull(captured.get(partition)))) {
      LOG.info(
          "{}@{} is a truncate, so the topic's other partitions stop", partition, met.offset());
      offsets.recordTruncate(partition, met);
      commitWanted = true;
      warningTimer.dueIn(WARNING_INTERVAL);
    }
  }

  private void admit(Committed own, TopicTruncates topic) {
    TopicPartition partition = own.partition();
    long offset = own.state().offset();
    Committed seen = topic.of(partition);
    List<Integer> late = topic.notWaitingFor(own);
    if (requireNonNull(found.get(partition)).offset() != offset) {
      return;
    } else if (late.isEmpty()
        && seen != null
        && seen.isPending()
        && seen.state().equals(own.state())) {
      versions.raise(partition, topic.highestVersion());
      ordering.onOrdered().accept(partition, offset);
      admitted.put(partition, offset);
      found.remove(partition);
    } else if (!late.isEmpty() && warningTimer.isDue()) {
      LOG.warn(
          "The truncate at {}@{} waits for the partitions {} to stop; check that their tasks run",
          partition,
          offset,
          late);
      warningTimer.dueIn(WARNING_INTERVAL);
    }
  }

  private boolean isPaused(TopicPartition partition) {
    TruncateFollowers.Approach approach = followers.approachOf(partition);
    return unchecked.contains(partition)
        || found.containsKey(partition)
        || (approach != null && approach.hasArrived())
        || isWaiting(partition);
  }

  private boolean isWaiting(TopicPartition partition) {
    TruncateState state = offsets.truncateOf(partition);
    return state != null && state.phase() == Phase.WAITING;
  }

  private boolean hasSiblings(TopicPartition partition) {
    return partitionsOf(partition) > 1;
  }

  private int partitionsOf(TopicPartition partition) {
    WorkerConsumer.Topic topic = consumer.topic(partition.topic());
    return topic == null ? 0 : topic.partitions();
  }
}
