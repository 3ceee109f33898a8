package io.tenon.connect.core.offset;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.offset.CommitMetadata.Authority;
import io.tenon.connect.core.offset.KeyFormats.KeyFormatState;
import io.tenon.connect.core.store.PartitionStore;
import io.tenon.connect.core.store.PartitionStore.Restart;
import io.tenon.connect.core.store.PartitionStore.VersionBase;
import io.tenon.connect.core.store.StoredPartition;
import io.tenon.connect.core.worker.BrokerUnavailableException;
import io.tenon.connect.core.worker.WorkerConsumer;
import io.tenon.connect.core.worker.WorkerConsumer.Topic;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A task's offsets in its consumer group.
 *
 * <p>The invariant is that no record of a partition is written before Kafka has a commit with
 * {@link CommitMetadata} for that partition, and that every later commit has metadata too. A
 * missing offset, or an offset with no metadata, therefore proves that something other than the
 * sink changed it. Without that proof, the sink could not tell a user's rewind from a crash, and
 * would skip the records that the user wanted written again.
 *
 * <p>{@link #assign} takes these steps, and a task may crash or stall between any two:
 *
 * <ol>
 *   <li>Load the database's state of the partitions.
 *   <li>Read Kafka's offsets, and make a {@link StartDecision} for each partition.
 *   <li>In the database, restart the partitions that do not resume.
 *   <li>Commit the start offsets to Kafka, with metadata.
 *   <li>Confirm that commit in the database.
 * </ol>
 */
final class GroupOffsets {
  private static final Logger LOG = LoggerFactory.getLogger(GroupOffsets.class);

  private final WorkerConsumer consumer;
  private final @Nullable PartitionStore store;
  private final RecordVersions versions;
  private final Map<TopicPartition, OwnedPartition> owned = new HashMap<>();

  /** The ID that each topic had when this task first read it. */
  private final Map<String, String> firstTopicIds = new HashMap<>();

  private int checkedMetadataVersion = -1;

  /** The latest offset that the task has committed, or given the worker to commit. */
  private final Map<TopicPartition, OffsetAndMetadata> latestCommits = new HashMap<>();

  private record OwnedPartition(CommitMetadata metadata, long start) {}

  /**
   * The store is null if the sink keeps no state about partitions, as under {@code at_least_once}.
   */
  GroupOffsets(WorkerConsumer consumer, @Nullable PartitionStore store, RecordVersions versions) {
    this.consumer = consumer;
    this.store = store;
    this.versions = versions;
  }

  /**
   * Takes the partitions over, and returns where each starts. If Kafka or the database has an
   * outage, call this again.
   *
   * @param rewinds the starts that a truncate has chosen for some of the partitions
   */
  Map<TopicPartition, StartPosition> assign(
      Set<TopicPartition> partitions, Map<TopicPartition, Rewind> rewinds) {
    // This request also makes the consumer fetch any topic metadata that it lacks.
    Map<TopicPartition, Long> beginnings = consumer.beginningOffsets(partitions);
    Map<String, Topic> topics = topicsOf(partitions);
    Map<TopicPartition, StoredPartition> stored = load(partitions, topics);
    Map<TopicPartition, OffsetAndMetadata> committed = committed(topics);

    Map<TopicPartition, OwnedPartition> taken = new HashMap<>();
    Map<TopicPartition, StartPosition> positions = new HashMap<>();
    List<AmbiguousStart> ambiguous = new ArrayList<>();
    List<Restart> restarted = new ArrayList<>();
    for (TopicPartition partition : partitions) {
      Topic topic = requireNonNull(topics.get(partition.topic()));
      OffsetAndMetadata inKafka = committed.get(partition);
      StoredPartition inStore = stored.get(partition);
      long beginning = requireNonNull(beginnings.get(partition));
      CommitMetadata before = CommitMetadata.of(inKafka);
      StartDecision start = StartDecision.of(topic, inKafka, inStore);
      if (start.failsTask()) {
        ambiguous.add(new AmbiguousStart(start, partition, topic, inKafka, inStore, beginning));
        continue;
      }
      Rewind rewind = start == StartDecision.RESUME ? rewinds.get(partition) : null;
      long offset =
          rewind == null
              ? offsetOf(start, partition, topic, committed, beginning)
              : rewind.offset();
      if (start != StartDecision.RESUME || (rewind != null && rewind.restartsStore())) {
        LOG.info("{} starts at offset {}: {}", partition, offset, start);
        restarted.add(
            new Restart(partition, topic.partitions(), inKafka != null && before == null));
      }
      taken.put(partition, new OwnedPartition(rewound(metadata(topic, before), rewind), offset));
      boolean unconfirmed =
          inStore != null && inStore.history() == StoredPartition.History.UNCONFIRMED;
      positions.put(
          partition, new StartPosition(offset, beginning, !topic.id().isEmpty() && !unconfirmed));
    }
    if (!ambiguous.isEmpty()) {
      throw AmbiguousStart.toFailure(ambiguous, consumer);
    }
    Map<TopicPartition, VersionBase> bases = persistStarts(taken, restarted, committed);
    taken.forEach(
        (partition, each) ->
            versions.start(
                partition,
                bases.getOrDefault(partition, VersionBase.NONE),
                each.metadata.version()));
    owned.putAll(taken);
    taken.forEach((partition, each) -> latestCommits.put(partition, each.metadata.at(each.start)));
    checkedMetadataVersion = -1;
    return positions;
  }

  private long offsetOf(
      StartDecision start,
      TopicPartition partition,
      Topic topic,
      Map<TopicPartition, OffsetAndMetadata> committed,
      long beginning) {
    OffsetAndMetadata inKafka = committed.get(partition);
    return switch (start) {
      case RESUME, AT_KAFKAS_OFFSET -> inKafka == null ? beginning : inKafka.offset();
      case BY_RESET_POLICY ->
          wasAddedWhileRunning(partition, topic, committed)
              ? beginning
              : consumer.position(partition);
      case AT_BEGINNING, OFFSET_LOST, OFFSETS_DISAGREE, NAME_SHARED -> beginning;
    };
  }

  private static CommitMetadata rewound(CommitMetadata metadata, @Nullable Rewind rewind) {
    return rewind == null
        ? metadata
        : metadata.withTruncate(rewind.truncate()).withVersion(rewind.version());
  }

  void revoke(Collection<TopicPartition> partitions) {
    partitions.forEach(owned::remove);
    partitions.forEach(latestCommits::remove);
    versions.forget(partitions);
  }

  /**
   * Returns the partitions whose topic has been re-created since the last call, and tells {@link
   * RecordVersions} the partition counts. It reads only the consumer's cached metadata.
   */
  Set<TopicPartition> findRecreatedTopics() {
    int version = consumer.metadataVersion();
    if (version == checkedMetadataVersion) {
      return Set.of();
    }
    checkedMetadataVersion = version;
    Set<TopicPartition> replaced = new HashSet<>();
    owned.forEach(
        (partition, each) -> {
          Topic now = consumer.topic(partition.topic());
          if (now != null && !each.metadata.isOf(now)) {
            replaced.add(partition);
          } else if (now != null) {
            versions.onPartitionCount(partition, each.metadata.partitions(), now.partitions());
          }
        });
    return replaced;
  }

  /**
   * The offsets to commit, with their metadata. If a partition were left out, the worker would
   * commit its own offset for it, with no metadata. So a partition that has no safe offset gets its
   * start offset.
   *
   * @param uncommittedVersions the version of each partition's first record that is not safe to
   *     commit
   */
  Map<TopicPartition, OffsetAndMetadata> withMetadata(
      Map<TopicPartition, OffsetAndMetadata> consumed,
      Map<TopicPartition, OffsetAndMetadata> safe,
      Map<TopicPartition, Long> uncommittedVersions) {
    Map<TopicPartition, OffsetAndMetadata> commits = new HashMap<>();
    for (Map.Entry<TopicPartition, OffsetAndMetadata> end : consumed.entrySet()) {
      TopicPartition partition = end.getKey();
      OwnedPartition each = owned.get(partition);
      if (each == null) {
        // The worker still lists a partition that it has revoked, but commits nothing for it.
        continue;
      }
      OffsetAndMetadata offset = safe.get(partition);
      Long uncommitted = uncommittedVersions.get(partition);
      commits.put(
          partition,
          each.metadata
              .withVersion(
                  uncommitted == null ? versions.last(partition) : Math.max(-1, uncommitted - 1))
              .at(
                  offset == null
                      ? Math.min(each.start, end.getValue().offset())
                      : offset.offset()));
    }
    latestCommits.putAll(commits);
    return commits;
  }

  /** Commits each partition's latest offset again, with this progress. Later commits repeat it. */
  void publish(Map<TopicPartition, PartitionProgress> progress) {
    Map<TopicPartition, OffsetAndMetadata> commits = new HashMap<>();
    progress.forEach(
        (partition, latest) -> {
          OwnedPartition each = requireNonNull(owned.get(partition));
          owned.put(partition, new OwnedPartition(each.metadata.withProgress(latest), each.start));
          OffsetAndMetadata last = requireNonNull(latestCommits.get(partition));
          commits.put(
              partition,
              requireNonNull(CommitMetadata.of(last)).withProgress(latest).at(last.offset()));
        });
    consumer.commit(commits);
  }

  /** The metadata that the task commits for each of its partitions. */
  Map<TopicPartition, CommitMetadata> ownMetadata() {
    Map<TopicPartition, CommitMetadata> all = new HashMap<>();
    owned.forEach((partition, each) -> all.put(partition, each.metadata));
    return all;
  }

  /**
   * Records that the partition is written up to this offset, and returns whether that is a change.
   */
  boolean recordWritten(TopicPartition partition, long offset) {
    OwnedPartition before = requireNonNull(owned.get(partition));
    owned.put(partition, new OwnedPartition(before.metadata.withWritten(offset), before.start));
    return offset != before.metadata.written();
  }

  /**
   * Records that all of the partition's records from before the topic grew to this count are
   * written.
   */
  void recordBarrierReached(TopicPartition partition, int partitions) {
    owned.computeIfPresent(
        partition,
        (same, each) -> new OwnedPartition(each.metadata.withPartitions(partitions), each.start));
  }

  @Nullable TruncateState truncateOf(TopicPartition partition) {
    OwnedPartition each = owned.get(partition);
    return each == null ? null : each.metadata.truncate();
  }

  boolean hasTruncates() {
    return owned.values().stream().anyMatch(each -> each.metadata.truncate() != null);
  }

  void recordTruncate(TopicPartition partition, @Nullable TruncateState state) {
    owned.computeIfPresent(
        partition,
        (same, each) -> new OwnedPartition(each.metadata.withTruncate(state), each.start));
  }

  KeyFormatState keyOf(TopicPartition partition) {
    return requireNonNull(owned.get(partition)).metadata.key();
  }

  void recordKey(TopicPartition partition, KeyFormatState key) {
    owned.computeIfPresent(
        partition, (same, each) -> new OwnedPartition(each.metadata.withKey(key), each.start));
  }

  /** The committed offsets of all partitions of these topics, whichever task owns them. */
  Map<TopicPartition, OffsetAndMetadata> committed(Map<String, Topic> topics) {
    return consumer.committed(partitionsOf(topics));
  }

  static Set<TopicPartition> partitionsOf(Map<String, Topic> topics) {
    Set<TopicPartition> all = new HashSet<>();
    topics.forEach(
        (name, topic) -> {
          for (int number = 0; number < topic.partitions(); number++) {
            all.add(new TopicPartition(name, number));
          }
        });
    return all;
  }

  Map<String, Topic> topicsOf(Set<TopicPartition> partitions) {
    Map<String, Topic> topics = new HashMap<>();
    for (TopicPartition partition : partitions) {
      Topic topic = topics.computeIfAbsent(partition.topic(), consumer::topic);
      if (topic == null || partition.partition() >= topic.partitions()) {
        throw new BrokerUnavailableException("the consumer has no metadata of " + partition);
      }
      firstTopicIds.putIfAbsent(partition.topic(), topic.id());
    }
    return topics;
  }

  private Map<TopicPartition, StoredPartition> load(
      Set<TopicPartition> partitions, Map<String, Topic> topics) {
    Map<TopicPartition, StoredPartition> stored = new HashMap<>();
    if (store != null) {
      Map<TopicPartition, String> ids = new HashMap<>();
      partitions.forEach(each -> ids.put(each, requireNonNull(topics.get(each.topic())).id()));
      store.load(ids).forEach(each -> stored.put(each.partition(), each));
    }
    return stored;
  }

  /**
   * Stores the starts in the database and in Kafka, in the order that {@link PartitionStore}
   * requires.
   */
  private Map<TopicPartition, VersionBase> persistStarts(
      Map<TopicPartition, OwnedPartition> taken,
      List<Restart> restarted,
      Map<TopicPartition, OffsetAndMetadata> committed) {
    if (store != null && !restarted.isEmpty()) {
      store.restart(restarted);
    }
    Map<TopicPartition, OffsetAndMetadata> commits = new HashMap<>();
    taken.forEach((partition, each) -> commits.put(partition, each.metadata.at(each.start)));
    commits.entrySet().removeIf(commit -> commit.getValue().equals(committed.get(commit.getKey())));
    if (!commits.isEmpty()) {
      consumer.commit(commits);
    }
    return store == null ? Map.of() : store.confirm();
  }

  /** The metadata to start with. Committed progress is kept if it belongs to the same topic. */
  private CommitMetadata metadata(Topic topic, @Nullable CommitMetadata before) {
    boolean kept = before != null && before.isOf(topic);
    return new CommitMetadata(
        store == null ? Authority.KAFKA : Authority.DATABASE,
        topic.clusterId(),
        topic.id(),
        kept ? requireNonNull(before).firstPartitions() : topic.partitions(),
        kept ? requireNonNull(before).partitions() : topic.partitions(),
        kept ? requireNonNull(before).written() : 0,
        before == null || before.isOfDeletedTopic(topic) ? -1 : before.version(),
        null,
        kept ? requireNonNull(before).truncate() : null,
        kept ? requireNonNull(before).key() : KeyFormatState.UNKNOWN);
  }

  /**
   * Whether the partition was created while the connector was reading its topic. {@code
   * auto.offset.reset} is meant for a connector's first start, and {@code latest} would skip such a
   * partition's first records.
   */
  private boolean wasAddedWhileRunning(
      TopicPartition partition, Topic topic, Map<TopicPartition, OffsetAndMetadata> committed) {
    return !topic.id().equals(firstTopicIds.get(partition.topic()))
        || committed.entrySet().stream()
            .filter(sibling -> sibling.getKey().topic().equals(partition.topic()))
            .map(sibling -> CommitMetadata.of(sibling.getValue()))
            .anyMatch(
                sibling ->
                    sibling != null
                        && sibling.isOf(topic)
                        && sibling.firstPartitions() <= partition.partition());
  }
}
