package io.tenon.connect.transforms.query;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.record.Position;
import io.tenon.connect.transforms.kafka.Brokers;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.storage.OffsetStorageReader;

/**
 * A task's share of the partitions. Each task works it out alone, by a rule that a new partition
 * does not disturb, so one needs no new task configurations.
 */
final class Cursors {
  private final StreamOptions options;
  private final int task;
  private final int tasks;
  private final OffsetStorageReader stored;
  private final Map<TopicPartition, Cursor> cursors = new HashMap<>();

  Cursors(StreamOptions options, int task, int tasks, OffsetStorageReader stored) {
    this.options = options;
    this.task = task;
    this.tasks = tasks;
    this.stored = stored;
  }

  Collection<Cursor> all() {
    return cursors.values();
  }

  Cursor of(TopicPartition partition) {
    return requireNonNull(cursors.get(partition));
  }

  Map<TopicPartition, Long> positions() {
    Map<TopicPartition, Long> positions = new HashMap<>();
    cursors.forEach((partition, cursor) -> positions.put(partition, cursor.next));
    return positions;
  }

  /** Takes on new partitions. */
  void refresh(Brokers brokers) {
    for (int i = 0; i < options.sources().size(); i++) {
      String name = options.sources().get(i);
      boolean known =
          cursors.keySet().stream().anyMatch(partition -> partition.topic().equals(name));
      Brokers.Topic topic =
          known ? brokers.find(name) : brokers.require(name, StreamOptions.SOURCES);
      if (topic == null) {
        throw new OutageException("the topic " + name + " is not there", null);
      }
      int first = i;
      List<TopicPartition> own =
          topic.partitions().stream()
              .filter(partition -> (first + partition.partition()) % tasks == task)
              .toList();
      open(
          own.stream().filter(partition -> !cursors.containsKey(partition)).toList(),
          topic,
          brokers);
      for (TopicPartition partition : own) {
        if (!of(partition).topicId.equals(topic.id())) {
          throw StoredOffsets.createdAnew(name);
        }
        of(partition).siblings = topic.partitionCount();
      }
    }
  }

  /** Fails where going on would skip records, or read others than the offset was meant for. */
  void requireInRange(Brokers brokers) {
    Map<TopicPartition, Long> starts = brokers.starts(cursors.keySet());
    Map<TopicPartition, Long> ends =
        brokers.ends(cursors.keySet(), IsolationLevel.READ_UNCOMMITTED);
    for (Cursor cursor : all()) {
      long start = requireNonNull(starts.get(cursor.partition));
      long end = requireNonNull(ends.get(cursor.partition));
      if (cursor.next < start || cursor.next > end) {
        throw new MisconfigurationException(
            Position.of(cursor.partition, cursor.next)
                + " is next, but the partition now runs from "
                + start
                + " to "
                + end
                + "; to go on without those records, stop the connector and alter its offsets. If"
                + " they gave no results, heartbeat.topic prevents this");
      }
    }
  }

  private void open(List<TopicPartition> added, Brokers.Topic topic, Brokers brokers) {
    if (added.isEmpty()) {
      return;
    }
    Map<Map<String, Object>, Map<String, Object>> offsets =
        stored.offsets(added.stream().map(StoredOffsets::partition).toList());
    Map<TopicPartition, Long> starts = brokers.starts(added);
    for (TopicPartition partition : added) {
      Map<String, Object> offset = offsets.get(StoredOffsets.partition(partition));
      long next =
          offset == null
              ? requireNonNull(starts.get(partition))
              : StoredOffsets.read(offset, partition, topic.id());
      cursors.put(partition, new Cursor(partition, topic.id(), next));
    }
  }
}
