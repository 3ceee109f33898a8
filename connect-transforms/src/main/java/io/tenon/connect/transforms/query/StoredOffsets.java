package io.tenon.connect.transforms.query;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.value.Numbers;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * The connector's source offsets: for {@code {"topic": "orders", "partition": 0}}, the next offset
 * to read, as in {@code {"version": 1, "topic_id": "...", "offset": 42}}. Only {@code offset} is
 * required of one that is set over REST.
 */
public final class StoredOffsets {
  private static final String TOPIC = "topic";
  private static final String PARTITION = "partition";
  private static final String VERSION = "version";
  private static final String TOPIC_ID = "topic_id";
  private static final String OFFSET = "offset";
  private static final Long FORMAT = 1L;

  private StoredOffsets() {}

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

  static Map<String, Object> offset(String topicId, long next) {
    return Map.of(VERSION, FORMAT, TOPIC_ID, topicId, OFFSET, next);
  }

  /** The next offset to read. Refuses one of an earlier topic of the same name. */
  static long read(Map<String, ?> stored, TopicPartition partition, String topicId) {
    long next = next(stored);
    if (stored.get(TOPIC_ID) != null && !topicId.equals(stored.get(TOPIC_ID))) {
      throw createdAnew(partition.topic());
    }
    return next;
  }

  static MisconfigurationException createdAnew(String topic) {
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
    if (offset.get(VERSION) != null && !offset.get(VERSION).toString().equals(FORMAT.toString())) {
      throw new MisconfigurationException(
          "the offset has the version "
              + offset.get(VERSION)
              + ", and this release reads only "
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
