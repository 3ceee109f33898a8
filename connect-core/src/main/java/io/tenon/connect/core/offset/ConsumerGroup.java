package io.tenon.connect.core.offset;

import io.tenon.connect.core.record.RecordPosition;
import io.tenon.connect.core.store.PartitionStore;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.worker.WorkerConsumer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * A sink task's membership of its consumer group: where its partitions start, which polled records
 * may be written, and what it commits. Only the task's thread uses it.
 */
public final class ConsumerGroup {
  private final GroupOffsets offsets;
  private final AddedPartitions added;
  private final KeyFormatBarrier keys;
  private final OffsetResetDetector resets;
  private final GroupProgress progress;
  private final TruncateCoordinator truncates;

  /**
   * Sends no request to Kafka or to the database.
   *
   * @param store null if the sink keeps no state about partitions, as under {@code at_least_once}
   * @param keepsOrder whether the sink applies a key's changes in the order in which they arrive
   */
  public ConsumerGroup(
      WorkerConsumer consumer,
      @Nullable PartitionStore store,
      RecordVersions versions,
      boolean keepsOrder,
      TruncateOrdering ordering,
      Clock clock) {
    offsets = new GroupOffsets(consumer, store, versions);
    added = new AddedPartitions(consumer, offsets, keepsOrder, clock);
    keys = new KeyFormatBarrier(consumer, offsets, versions, keepsOrder, clock);
    resets = new OffsetResetDetector(consumer);
    truncates = new TruncateCoordinator(consumer, offsets, versions, ordering, clock);
    progress = new CommittedProgress(consumer, offsets);
  }

  public GroupProgress progress() {
    return progress;
  }

  /**
   * Takes the partitions over, and returns where each starts. If Kafka or the database has an
   * outage, call this again.
   */
  public Map<TopicPartition, StartPosition> assign(
      Set<TopicPartition> partitions, Map<TopicPartition, Rewind> rewinds) {
    Map<TopicPartition, StartPosition> starts = offsets.assign(partitions, rewinds);
    added.assign(partitions);
    keys.assign(partitions);
    truncates.assign(partitions);
    return starts;
  }

  public void revoke(Set<TopicPartition> partitions) {
    offsets.revoke(partitions);
    added.revoke(partitions);
    keys.revoke(partitions);
    truncates.revoke(partitions);
    resets.revoke(partitions);
  }

  /** Call this before the consumer seeks to these offsets. */
  public void seeking(Map<TopicPartition, Long> starts) {
    resets.seeking(starts);
    keys.seeking();
  }

  /** The partitions whose topic has been re-created since the last call. It sends no request. */
  public Set<TopicPartition> recreated() {
    return offsets.findRecreatedTopics();
  }

  /** Returns the polled records that may be written now, and seeks back to the others. */
  public Collection<SinkRecord> accept(
      Collection<SinkRecord> poll, Consumer<Map<TopicPartition, Long>> seek) {
    keys.polled();
    Map<TopicPartition, Long> jumps = resets.jumpsIn(poll);
    Map<TopicPartition, Long> limits = added.limits();
    if (jumps.isEmpty() && limits.isEmpty() && truncates.passesAll(poll) && keys.admitsAll(poll)) {
      return poll;
    }
    Map<TopicPartition, Long> rewinds = new HashMap<>(jumps);
    List<SinkRecord> accepted = new ArrayList<>(poll.size());
    for (SinkRecord record : poll) {
      TopicPartition partition = RecordPosition.partition(record);
      if (rewinds.containsKey(partition)) {
        continue;
      }
      if (record.originalKafkaOffset() >= limits.getOrDefault(partition, Long.MAX_VALUE)
          || !keys.admits(partition, record)) {
        rewinds.put(partition, record.originalKafkaOffset());
        added.pausedAt(partition, record.originalKafkaOffset());
        continue;
      }
      TruncateCoordinator.Verdict verdict = truncates.judge(partition, record);
      if (verdict == TruncateCoordinator.Verdict.WRITE) {
        accepted.add(record);
      } else if (verdict == TruncateCoordinator.Verdict.PAUSE) {
        rewinds.put(partition, record.originalKafkaOffset());
      }
    }
    if (!rewinds.isEmpty()) {
      seek.accept(rewinds);
    }
    return accepted;
  }

  /**
   * The partitions to keep paused, because they wait for other partitions.
   *
   * @param firstUnwritten gives each partition's first offset that is buffered and not yet written
   */
  public Set<TopicPartition> waiting(Supplier<Map<TopicPartition, Long>> firstUnwritten) {
    added.advance(firstUnwritten);
    keys.advance(firstUnwritten);
    Set<TopicPartition> paused = new HashSet<>(added.paused());
    paused.addAll(keys.paused());
    paused.addAll(truncates.paused());
    return paused;
  }

  /**
   * Takes the next steps of any truncate, and returns the partitions that must be revoked and then
   * assigned with these rewinds. No seek may be pending.
   */
  public Map<TopicPartition, Rewind> orderTruncates(UnwrittenOffsets unwritten) {
    truncates.advance(unwritten);
    return truncates.rewinds();
  }

  /**
   * The partitions that are paused at a truncate of their own, with the time at which it was
   * captured.
   */
  public Map<TopicPartition, Long> atTruncates() {
    return truncates.atTruncates();
  }

  /** The partitions that wait for a truncate in another partition of their topic. */
  public Set<TopicPartition> truncating() {
    return truncates.following();
  }

  /**
   * The partitions that are paused at the first key of a new format, with the time at which it was
   * captured.
   */
  public Map<TopicPartition, Long> atNewKeys() {
    return keys.captureTimes();
  }

  /** How soon an idle task must be called again, in order to notice another task's truncate. */
  public Optional<Duration> nextCheck() {
    return truncates.nextCheck();
  }

  /** Whether other tasks are waiting for progress that this task's next commit will publish. */
  public boolean wantsCommit() {
    return added.wantsCommit() || keys.wantsCommit() || truncates.wantsCommit();
  }

  /** Whether the task must be called again soon, even if no record arrives. */
  public boolean isBusy() {
    return added.isActive() || truncates.isBusy() || wantsCommit();
  }

  /**
   * The offsets to commit, with their metadata.
   *
   * @param uncommittedVersions the version of each partition's first record that is not safe to
   *     commit
   */
  public Map<TopicPartition, OffsetAndMetadata> withMetadata(
      Map<TopicPartition, OffsetAndMetadata> consumed,
      Map<TopicPartition, OffsetAndMetadata> safe,
      Map<TopicPartition, Long> uncommittedVersions) {
    added.committing();
    keys.committing();
    truncates.committing();
    return offsets.withMetadata(consumed, safe, uncommittedVersions);
  }
}
