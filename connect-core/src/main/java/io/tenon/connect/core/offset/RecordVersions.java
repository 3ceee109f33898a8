package io.tenon.connect.core.offset;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.store.PartitionStore.VersionBase;
import io.tenon.connect.core.time.Clock;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Gives each record a version from its place in Kafka, by a hybrid logical clock for each
 * partition. Within a partition, versions rise with the offsets, whatever the timestamps say.
 * Between partitions, as when a key moves to an added one, they follow the timestamps. A higher
 * generation outranks both.
 *
 * <p>A version depends only on the records before it, and the last version is committed with the
 * offset. So a replay, or a stalled task, gives each record the same version again.
 */
public final class RecordVersions {
  /** Leaves room for 256 records in a millisecond. More of them run ahead of the timestamps. */
  private static final int COUNTER_BITS = 8;

  private static final int GENERATION_SHIFT = 50;
  private static final long MAX_GENERATION = Long.MAX_VALUE >> (GENERATION_SHIFT + 1);

  /**
   * A timestamp further ahead is a mistake, which would lift all later versions of its partition.
   */
  private static final long MAX_LEAD_MS = 60_000;

  private final Clock wallClock;
  private final Map<TopicPartition, HybridClock> clocks = new HashMap<>();
  private @Nullable HybridClock lastUsed;
  private long latestPlausible;

  private static final class HybridClock {
    final TopicPartition partition;
    final long base;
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

  /** The version of the partition's last record, or -1. */
  long last(TopicPartition partition) {
    HybridClock clock = clocks.get(partition);
    return clock == null ? -1 : clock.last;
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
   * Ends plain offsets as versions once the topic has grown. A consumer hears of that late, and by
   * then keys that moved among the old partitions may have lost a change.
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

  void forget(Collection<TopicPartition> partitions) {
    partitions.forEach(clocks::remove);
    lastUsed = null;
  }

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
