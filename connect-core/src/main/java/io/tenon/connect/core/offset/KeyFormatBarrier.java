package io.tenon.connect.core.offset;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.offset.KeyFormats.KeyFormatState;
import io.tenon.connect.core.record.RecordPosition;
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
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps each key's changes in order when a source alters the type or the name of its key. The key
 * is then serialized differently, and so may move to any other partition.
 *
 * <p>A partition stops at its first record of the new format, and its task commits that as a {@link
 * KeyFormatState} once the earlier records are written. A sink that applies changes in their order
 * of arrival then waits until no other partition has an unwritten record of the old format. A sink
 * that has versions need not wait. It raises them instead, because the last old record and the
 * first new one may share a timestamp. Only the task's thread uses this class.
 */
final class KeyFormatBarrier {
  private static final Logger LOG = LoggerFactory.getLogger(KeyFormatBarrier.class);
  private static final Duration CHECK_INTERVAL = Duration.ofMillis(250);
  private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(2);
  private static final int MAX_FORMATS = 16;

  private final WorkerConsumer consumer;
  private final GroupOffsets offsets;
  private final RecordVersions versions;
  private final boolean keepsOrder;
  private final KeyFormats formats = new KeyFormats();
  private final Timer checkTimer;
  private final Timer progressTimer;

  /**
   * The formats that each partition has had in this task. Each stops it only once, since sources
   * that share a topic are not all altered at one moment.
   */
  private final Map<TopicPartition, Set<Integer>> known = new HashMap<>();

  private final Map<TopicPartition, Boundary> stops = new HashMap<>();
  private boolean commitWanted;

  /**
   * Whether the task has all records before the consumer's positions, and has asked for no seek.
   */
  private boolean positionsAreKnown;

  private static final class Boundary {
    final long timestamp;
    final long captureTime;
    final int format;

    /** The other partitions' end offsets, after which they have no record of the old format. */
    @Nullable Map<TopicPartition, Long> ends;

    Boundary(SinkRecord first, int format) {
      timestamp = Math.max(0, requireNonNullElse(first.timestamp(), 0L));
      captureTime = Envelope.captureTime(first.value());
      this.format = format;
    }
  }

  KeyFormatBarrier(
      WorkerConsumer consumer,
      GroupOffsets offsets,
      RecordVersions versions,
      boolean keepsOrder,
      Clock clock) {
    this.consumer = consumer;
    this.offsets = offsets;
    this.versions = versions;
    this.keepsOrder = keepsOrder;
    checkTimer = new Timer(clock);
    progressTimer = new Timer(clock);
  }

  /** Call this after {@link GroupOffsets#assign}. */
  void assign(Set<TopicPartition> partitions) {
    for (TopicPartition partition : partitions) {
      int format = offsets.keyOf(partition).format();
      known.put(partition, new HashSet<>(format == KeyFormats.NONE ? Set.of() : Set.of(format)));
    }
  }

  void revoke(Set<TopicPartition> partitions) {
    known.keySet().removeAll(partitions);
    stops.keySet().removeAll(partitions);
  }

  void polled() {
    positionsAreKnown = true;
  }

  void seeking() {
    positionsAreKnown = false;
  }

  /** If this is true, {@link #admits} need not be given the records. */
  boolean admitsAll(Collection<SinkRecord> poll) {
    SinkRecord last = null;
    int lastFormat = KeyFormats.NONE;
    for (SinkRecord record : poll) {
      int format = formats.of(record);
      if ((last == null || format != lastFormat || !isOfSamePartition(record, last))
          && isNew(RecordPosition.partition(record), record, format)) {
        return false;
      }
      last = record;
      lastFormat = format;
    }
    return stops.isEmpty();
  }

  /** Takes a partition's records in order. If one is not admitted, the caller seeks back to it. */
  boolean admits(TopicPartition partition, SinkRecord record) {
    return !stops.containsKey(partition) && !stopsAt(partition, record, formats.of(record));
  }

  /**
   * Lets each stopped partition go on if it may.
   *
   * @param firstUnwritten gives each partition's first offset that is buffered and not yet written
   */
  void advance(Supplier<Map<TopicPartition, Long>> firstUnwritten) {
    try {
      if (positionsAreKnown && progressTimer.isDue()) {
        progressTimer.dueIn(PROGRESS_INTERVAL);
        recordProgress(firstUnwritten);
      }
      if (!stops.isEmpty() && checkTimer.isDue()) {
        checkTimer.dueIn(CHECK_INTERVAL);
        Set<TopicPartition> busy = firstUnwritten.get().keySet();
        List.copyOf(stops.keySet()).stream()
            .filter(partition -> !busy.contains(partition))
            .forEach(this::passIfAllowed);
      }
    } catch (BrokerUnavailableException e) {
      LOG.debug("The state of the other partitions is not known for now", e);
    }
    positionsAreKnown = false;
  }

  /** When the record was captured at which each partition has stopped. */
  Map<TopicPartition, Long> captureTimes() {
    Map<TopicPartition, Long> times = new HashMap<>();
    stops.forEach(
        (partition, stop) ->
            times.put(
                partition,
                stop.captureTime < 0
                    ? TimeUnit.MILLISECONDS.toNanos(stop.timestamp)
                    : stop.captureTime));
    return times;
  }

  /** The partitions to keep paused. */
  Set<TopicPartition> paused() {
    return stops.keySet();
  }

  /** Whether tasks are waiting for a state that this task's next commit will publish. */
  boolean wantsCommit() {
    return commitWanted;
  }

  void committing() {
    commitWanted = false;
  }

  private boolean isNew(TopicPartition partition, SinkRecord record, int format) {
    Set<Integer> had = known.get(partition);
    return format != KeyFormats.NONE
        && had != null
        && !had.contains(format)
        && had.size() < MAX_FORMATS
        && KeyFormats.isOfSourceTable(record);
  }

  private boolean stopsAt(TopicPartition partition, SinkRecord record, int format) {
    if (!isNew(partition, record, format)) {
      return false;
    }
    boolean first = requireNonNull(known.get(partition)).isEmpty();
    WorkerConsumer.Topic topic = consumer.topic(partition.topic());
    boolean alone = topic != null && topic.partitions() == 1;
    if (alone || (first && !isNewToOthers(partition, format))) {
      moveTo(partition, format);
      return false;
    }
    LOG.info(
        "The key's type or name changes at {}, so the partition waits for the topic's older"
            + " records",
        RecordPosition.of(record));
    stops.put(partition, new Boundary(record, format));
    return true;
  }

  /** A partition's first record may be of a new format too, unless another has left that one. */
  private boolean isNewToOthers(TopicPartition partition, int format) {
    try {
      List<KeyFormatState> others =
          offsets.committed(offsets.topicsOf(Set.of(partition))).values().stream()
              .map(KeyFormatBarrier::keyOf)
              .filter(other -> other.format() != KeyFormats.NONE)
              .toList();
      return others.stream().anyMatch(other -> other.format() != format)
          && others.stream().noneMatch(other -> other.former() == format);
    } catch (BrokerUnavailableException e) {
      return true;
    }
  }

  /**
   * A committed offset stays before a trailing transaction marker, so an idle partition would never
   * seem to have reached its end. Its next regular commit says that it has, for all who ask {@link
   * CommittedProgress#behind}.
   */
  private void recordProgress(Supplier<Map<TopicPartition, Long>> firstUnwritten) {
    List<TopicPartition> awaited = known.keySet().stream().filter(this::hasSiblings).toList();
    if (!awaited.isEmpty()) {
      Set<TopicPartition> busy = firstUnwritten.get().keySet();
      awaited.stream()
          .filter(partition -> !busy.contains(partition))
          .forEach(partition -> offsets.recordWritten(partition, consumer.position(partition)));
    }
  }

  private boolean hasSiblings(TopicPartition partition) {
    WorkerConsumer.Topic topic = consumer.topic(partition.topic());
    return topic != null && topic.partitions() > 1;
  }

  /** The partition's records before its stop must have been written. */
  private void passIfAllowed(TopicPartition partition) {
    Boundary stop = requireNonNull(stops.get(partition));
    KeyFormatState own = offsets.keyOf(partition);
    KeyFormatState stopped = new KeyFormatState(own.format(), own.former(), stop.timestamp);
    offsets.recordKey(partition, stopped);
    Map<String, WorkerConsumer.Topic> topic = offsets.topicsOf(Set.of(partition));
    Map<TopicPartition, OffsetAndMetadata> committed = offsets.committed(topic);
    // After this commit no task reads an old record here again, and takes it for another change.
    if (!keyOf(committed.get(partition)).equals(stopped)) {
      commitWanted = true;
      return;
    }
    if (keepsOrder) {
      if (stop.ends == null) {
        stop.ends = consumer.endOffsets(GroupOffsets.partitionsOf(topic));
      }
      if (!CommittedProgress.behind(stop.ends, committed).keySet().stream()
          .allMatch(other -> hasNoOlder(keyOf(committed.get(other)), stop))) {
        return;
      }
    } else {
      versions.leapPast(partition, stop.timestamp);
    }
    stops.remove(partition);
    moveTo(partition, stop.format);
    commitWanted = true;
  }

  /** Of two stopped partitions the earlier goes first, since a key may have been altered twice. */
  private static boolean hasNoOlder(KeyFormatState other, Boundary stop) {
    return other.format() == stop.format || other.stoppedAt() >= stop.timestamp;
  }

  private void moveTo(TopicPartition partition, int format) {
    requireNonNull(known.get(partition)).add(format);
    offsets.recordKey(partition, new KeyFormatState(format, offsets.keyOf(partition).format(), -1));
  }

  private static KeyFormatState keyOf(@Nullable OffsetAndMetadata committed) {
    CommitMetadata metadata = CommitMetadata.of(committed);
    return metadata == null ? KeyFormatState.UNKNOWN : metadata.key();
  }

  private static boolean isOfSamePartition(SinkRecord one, SinkRecord other) {
    return one.originalKafkaPartition().equals(other.originalKafkaPartition())
        && one.originalTopic().equals(other.originalTopic());
  }
}
