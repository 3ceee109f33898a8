package io.tenon.connect.core.offset;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.store.PartitionStore.VersionBase;
import io.tenon.connect.core.time.Clock;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Gives each record a version from its place in Kafka, so that a table which keeps the highest
 * version of a key keeps the key's last change. A plain offset would not do, because offsets start
 * again in an added partition or a re-created topic.
 *
 * <p>Each partition has a hybrid logical clock. From the highest bits down, a version holds a
 * generation, the record's timestamp and a counter. Within a partition, versions rise with the
 * offsets, whatever the timestamps are. Between partitions, as when a key moves to an added
 * partition, versions follow the timestamps. The generation rises when offsets are reset or the
 * topic is re-created, and outranks both.
 *
 * <p>Writes are idempotent, because a version depends only on the records before it, and the last
 * version is committed with the offset. A replay, or a zombie task, gives each record the same
 * version again.
 */
public final class RecordVersions {
  /**
   * Leaves room for 256 records in a millisecond. Beyond that, versions run ahead of timestamps.
   */
  private static final int COUNTER_BITS = 8;

  private static final int GENERATION_SHIFT = 50;
  private static final long MAX_GENERATION = Long.MAX_VALUE >> (GENERATION_SHIFT + 1);

  /**
   * A timestamp further ahead of the wall clock than this is ignored. It is a producer's mistake,
   * and would raise all later versions of its partition.
   */
  private static final long MAX_LEAD_MS = 60_000;

  /** After a burst of records, another partition's versions are ahead of their timestamps. */
  private static final long LEAP_MS = 1000;

  private final Clock wallClock;
  private final Map<TopicPartition, HybridClock> clocks = new HashMap<>();
  private @Nullable HybridClock lastUsed;
  private long latestPlausible;

  private static final class HybridClock {
    final TopicPartition partition;
    final long base;

    /** If not 0, versions are plain offsets for as long as the topic has this many partitions. */
    int plainUpTo;

    long last;

    HybridClock(TopicPartition partition, VersionBase from, long last) {
      this.partition = partition;
      this.base = from.generation() << GENERATION_SHIFT;
      this.plainUpTo = from.plainUpTo();
      this.last = last;
    }
  }

  public RecordVersions(Clock wallClock) {
    this.wallClock = wallClock;
  }

  /** Call this once for each record, in the order of its partition. */
  public long next(SinkRecord record) {
    HybridClock clock = clockOf(record.originalTopic(), record.originalKafkaPartition());
    Long timestamp = record.timestamp();
    long time =
        clock.plainUpTo > 0 || timestamp == null || isInTheFuture(timestamp)
            ? 0
            : timestamp << COUNTER_BITS;
    clock.last =
        Math.max(clock.last + 1, clock.base + Math.max(time, record.originalKafkaOffset()));
    return clock.last;
  }

  /**
   * The version that a sink has committed with this offset, or -1. No record before the offset has
   * a higher one, and every record from there on has.
   */
  public static long committedWith(@Nullable OffsetAndMetadata committed) {
    CommitMetadata metadata = CommitMetadata.of(committed);
    return metadata == null ? -1 : metadata.version();
  }

  /** The version of the partition's last record, or -1. */
  long last(TopicPartition partition) {
    HybridClock clock = clocks.get(partition);
    return clock == null ? -1 : clock.last;
  }

  /** A version that no record of the partition has had, if its timestamp is not in the future. */
  long atPresent(TopicPartition partition) {
    HybridClock clock = clockOf(partition.topic(), partition.partition());
    return Math.max(clock.last, clock.base + ((wallClock.millis() + 1) << COUNTER_BITS));
  }

  /** Makes the partition's further versions higher than this one. */
  void raise(TopicPartition partition, long version) {
    HybridClock clock = clockOf(partition.topic(), partition.partition());
    clock.last = Math.max(clock.last, version);
  }

  void start(TopicPartition partition, VersionBase from, long last) {
    if (from.generation() > MAX_GENERATION) {
      throw new MisconfigurationException(
          "offsets have been reset more than "
              + MAX_GENERATION
              + " times, and versions can rise no further; write to a new table, with a new"
              + " state.table");
    }
    clocks.put(partition, new HybridClock(partition, from, last));
    lastUsed = null;
  }

  /**
   * Stops using plain offsets as versions once the topic has grown. An uneven growth fails the
   * task: the consumer learns of a growth late, and by then a key that moved among the old
   * partitions may have lost a change.
   */
  void onPartitionCount(TopicPartition partition, int partitionsBefore, int partitions) {
    HybridClock clock = clocks.get(partition);
    if (clock == null || clock.plainUpTo == 0 || partitions == clock.plainUpTo) {
      return;
    }
    if (partitionsBefore == clock.plainUpTo && partitions % partitionsBefore != 0) {
      throw new MisconfigurationException(
          partition.topic()
              + " has grown from "
              + partitionsBefore
              + " to "
              + partitions
              + " partitions, and its rows have plain offsets as versions, which do not order a key"
              + " that has moved; stop the connector, reset its offsets through Connect's REST API"
              + " or alter them to before the growth, and resume it");
    }
    clock.plainUpTo = 0;
  }

  /** Raises the partition's next versions above those of all records up to this timestamp. */
  void leapPast(TopicPartition partition, long timestamp) {
    HybridClock clock = clocks.get(partition);
    if (clock != null && !isInTheFuture(timestamp)) {
      clock.last = Math.max(clock.last, clock.base + ((timestamp + LEAP_MS) << COUNTER_BITS));
    }
  }

  void forget(Collection<TopicPartition> partitions) {
    partitions.forEach(clocks::remove);
    lastUsed = null;
  }

  /** Reads the wall clock only for a timestamp past the last limit, which most records are not. */
  private boolean isInTheFuture(long timestamp) {
    if (timestamp > latestPlausible) {
      latestPlausible = wallClock.millis() + MAX_LEAD_MS;
    }
    return timestamp > latestPlausible;
  }

  private HybridClock clockOf(String topic, int partition) {
    HybridClock clock = lastUsed;
    if (clock == null
        || clock.partition.partition() != partition
        || !clock.partition.topic().equals(topic)) {
      clock =
          clocks.computeIfAbsent(
              new TopicPartition(topic, partition),
              first -> new HybridClock(first, VersionBase.NONE, -1));
      lastUsed = clock;
    }
    return clock;
  }
}
