package io.tenon.connect.transforms.query;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.record.RecordPosition;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.transforms.kafka.LastReadRecord;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.storage.OffsetStorageReader;

/**
 * The cursors of the partitions that a task reads. Each task computes its assignment from its own
 * number, with no coordination.
 */
final class PartitionCursors {
  private final StreamOptions options;
  private final int task;
  private final int tasks;
  private final OffsetStorageReader stored;
  private final Clock clock;
  private final Map<String, SourceTopic> topics = new HashMap<>();
  private final Map<TopicPartition, PartitionCursor> cursors = new HashMap<>();

  PartitionCursors(
      StreamOptions options, int task, int tasks, OffsetStorageReader stored, Clock clock) {
    this.options = options;
    this.task = task;
    this.tasks = tasks;
    this.stored = stored;
    this.clock = clock;
  }

  Collection<PartitionCursor> all() {
    return cursors.values();
  }

  PartitionCursor of(TopicPartition partition) {
    return requireNonNull(cursors.get(partition));
  }

  Map<TopicPartition, Long> positions() {
    Map<TopicPartition, Long> positions = new HashMap<>();
    cursors.forEach((partition, cursor) -> positions.put(partition, cursor.next));
    return positions;
  }

  Map<TopicPartition, LastReadRecord> lastRead() {
    Map<TopicPartition, LastReadRecord> records = new HashMap<>();
    cursors.forEach(
        (partition, cursor) -> records.compute(partition, (same, absent) -> cursor.lastRead));
    return records;
  }

  Collection<SourceTopic> topics() {
    return topics.values();
  }

  SourceTopic topic(String name) {
    return requireNonNull(topics.get(name));
  }

  /** Checks that the topics are unchanged, and adds a cursor for each newly assigned partition. */
  void refresh(TopicAdmin admin) {
    for (String name : options.sources()) {
      SourceTopic topic = topics.get(name);
      if (topic == null) {
        topic = open(admin.require(name, StreamOptions.SOURCES), admin);
        topics.put(name, topic);
      }
      topic.refresh(admin, 0);
      if (tasks > 1 && topic.hasGrown()) {
        throw new OutageException(
            "the topic "
                + name
                + " has grown, and the connector has yet to give all its partitions to one task,"
                + " which keeps each key in order",
            null);
      }
      // A partition that appears later is new, so it is read from offset 0.
      for (TopicPartition partition : assigned(topic)) {
        cursors.putIfAbsent(partition, new PartitionCursor(partition, topic, 0, null));
      }
    }
  }

  /**
   * Fails if a cursor is outside its partition's log. Continuing would skip records, or read other
   * records than the offset refers to.
   */
  void requireInRange(TopicAdmin admin) {
    Map<TopicPartition, Long> starts = admin.starts(cursors.keySet());
    Map<TopicPartition, Long> ends = admin.ends(cursors.keySet(), IsolationLevel.READ_UNCOMMITTED);
    for (PartitionCursor cursor : all()) {
      long start = requireNonNull(starts.get(cursor.partition));
      long end = requireNonNull(ends.get(cursor.partition));
      if (cursor.next < start || cursor.next > end) {
        throw new MisconfigurationException(
            RecordPosition.of(cursor.partition, cursor.next)
                + " is next, but the partition now runs from "
                + start
                + " to "
                + end
                + "; to go on without those records, stop the connector and alter its offsets. If"
                + " they gave no results, heartbeat.topic prevents this");
      }
    }
  }

  private SourceTopic open(TopicAdmin.Topic found, TopicAdmin admin) {
    Map<TopicPartition, Map<String, Object>> offsets = QueryOffsets.of(found, stored);
    SourceTopic topic = new SourceTopic(found, QueryOffsets.orderedCount(offsets), clock);
    // The connector starts several tasks only where it has seen no sign of growth.
    if (topic.mayHaveGrown() && (tasks > 1 || topic.partitionCount == 1)) {
      topic.markOrdered();
    }
    Map<TopicPartition, Long> starts = admin.starts(assigned(topic));
    starts.forEach(
        (partition, start) -> {
          Map<String, Object> offset = offsets.get(partition);
          cursors.put(
              partition,
              offset == null
                  ? new PartitionCursor(partition, topic, start, null)
                  : new PartitionCursor(
                      partition,
                      topic,
                      QueryOffsets.read(offset, partition, topic.id),
                      QueryOffsets.lastRead(offset)));
        });
    return topic;
  }

  private List<TopicPartition> assigned(SourceTopic topic) {
    int first = options.sources().indexOf(topic.name);
    return IntStream.range(0, topic.partitionCount)
        .filter(number -> (first + number) % tasks == task)
        .mapToObj(number -> new TopicPartition(topic.name, number))
        .toList();
  }
}
