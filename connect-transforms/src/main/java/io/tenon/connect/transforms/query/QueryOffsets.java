package io.tenon.connect.transforms.query;

import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.transforms.kafka.LastReadRecord;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.jspecify.annotations.Nullable;

/**
 * The connector's source offsets: for {@code {"topic": "orders", "partition": 0}}, the next offset
 * to read, as in {@code {"version": 2, "topic_id": "...", "offset": 42}}. Only {@code offset} is
 * required of one that is set over REST.
 *
 * <p>Version 2 has added {@code partitions}, which is {@link SourceTopic#orderedCount}, and {@code
 * last_offset} and {@code last_epoch}, which are a {@link LastReadRecord}.
 */
public final class QueryOffsets {
  private static final String TOPIC = "topic";
  private static final String PARTITION = "partition";
  private static final String VERSION = "version";
  private static final String TOPIC_ID = "topic_id";
  private static final String OFFSET = "offset";
  private static final String PARTITIONS = "partitions";
  private static final String LAST_OFFSET = "last_offset";
  private static final String LAST_EPOCH = "last_epoch";
  private static final Long FORMAT = 2L;
  private static final Set<String> READABLE = Set.of("1", "2");

  private QueryOffsets() {}

  /**
   * Connect finds an offset by the bytes of this map, so the order of its keys is part of the
   * format. It is that of a HashMap, into which the REST API reads a partition before it looks for
   * its offset.
   */
  static Map<String, Object> partition(TopicPartition partition) {
    Map<String, Object> key = new LinkedHashMap<>();
    key.put(PARTITION, partition.partition());
    key.put(TOPIC, partition.topic());
    return key;
  }

  static Map<String, Object> offset(SourceTopic topic, long next, @Nullable LastReadRecord last) {
    return last == null
        ? Map.of(VERSION, FORMAT, TOPIC_ID, topic.id, OFFSET, next, PARTITIONS, topic.orderedCount)
        : Map.of(
            VERSION,
            FORMAT,
            TOPIC_ID,
            topic.id,
            OFFSET,
            next,
            PARTITIONS,
            topic.orderedCount,
            LAST_OFFSET,
            last.offset(),
            LAST_EPOCH,
            last.leaderEpoch());
  }

  /** The stored offset of each of the topic's partitions that has one. */
  static Map<TopicPartition, Map<String, Object>> of(
      TopicAdmin.Topic topic, OffsetStorageReader store) {
    Map<Map<String, Object>, Map<String, Object>> found =
        store.offsets(topic.partitions().stream().map(QueryOffsets::partition).toList());
    Map<TopicPartition, Map<String, Object>> offsets = new HashMap<>();
    for (TopicPartition partition : topic.partitions()) {
      offsets.compute(partition, (same, absent) -> found.get(partition(partition)));
    }
    return offsets;
  }

  /**
   * The highest {@link SourceTopic#orderedCount} among a topic's offsets, or 0 if none has a count.
   */
  static int orderedCount(Map<TopicPartition, Map<String, Object>> offsets) {
    return offsets.values().stream()
        .mapToInt(offset -> offset.get(PARTITIONS) instanceof Number count ? count.intValue() : 0)
        .max()
        .orElse(0);
  }

  /**
   * The last record that was read. Null if the offset names none, or if a user has moved the offset
   * back to read that record again.
   */
  static @Nullable LastReadRecord lastRead(Map<String, ?> stored) {
    return stored.get(LAST_OFFSET) instanceof Number offset
            && stored.get(LAST_EPOCH) instanceof Number epoch
            && offset.longValue() < next(stored)
        ? new LastReadRecord(offset.longValue(), epoch.intValue())
        : null;
  }

  /**
   * The next offset to read. Throws if the stored offset belongs to an earlier topic of the same
   * name.
   */
  static long read(Map<String, ?> stored, TopicPartition partition, String topicId) {
    long next = next(stored);
    if (stored.get(TOPIC_ID) != null && !topicId.equals(stored.get(TOPIC_ID))) {
      throw topicRecreated(partition.topic());
    }
    return next;
  }

  static MisconfigurationException topicRecreated(String topic) {
    return new MisconfigurationException(
        "the topic "
            + topic
            + " has been created anew, so its offsets mean nothing; stop the connector, and reset"
            + " or alter them");
  }

  /** Refuses offsets that a task would not find or could not read. Any partition may be reset. */
  public static void check(Map<Map<String, ?>, @Nullable Map<String, ?>> offsets) {
    offsets.forEach(
        (partition, offset) -> {
          if (offset == null) {
            return;
          } else if (partition == null
              || !partition.keySet().equals(Set.of(TOPIC, PARTITION))
              || !(partition.get(TOPIC) instanceof String)
              || !Numbers.isWhole(partition.get(PARTITION))) {
            throw new ConnectException(
                "a partition must be written as {\"topic\": \"orders\", \"partition\": 0}");
          }
          next(offset);
        });
  }

  private static long next(Map<String, ?> offset) {
    if (offset.get(VERSION) != null && !READABLE.contains(offset.get(VERSION).toString())) {
      throw new MisconfigurationException(
          "the offset has the version "
              + offset.get(VERSION)
              + ", and this release reads only those up to "
              + FORMAT);
    }
    String next = String.valueOf(offset.get(OFFSET));
    if (!next.matches("\\d{1,18}")) {
      throw new MisconfigurationException(
          "an offset must be written as {\"offset\": 42}, with the next one to read");
    }
    return Long.parseLong(next);
  }
}
