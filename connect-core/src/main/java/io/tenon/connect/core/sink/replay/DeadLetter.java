package io.tenon.connect.core.sink.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.core.record.RecordPosition;
import io.tenon.connect.core.record.Records;
import io.tenon.connect.core.version.ReplayLog;
import io.tenon.connect.core.version.StoredJson;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * A dead letter, restored from Connect's context headers to the record that it first was.
 *
 * @param first the record at its first position, without the context headers
 * @param connector the connector that first rejected it
 * @param queues the dead-letter topics that it has been in, including the one it was read from
 * @param reachedSink whether the sink rejected it, and not the worker's converters or transforms
 */
record DeadLetter(
    ConsumerRecord<byte[], byte[]> first,
    String connector,
    Set<String> queues,
    boolean reachedSink) {
  private static final String PREFIX = "__connect.errors.";

  /** Returns null if the record does not give its first position. */
  static @Nullable DeadLetter of(ConsumerRecord<byte[], byte[]> letter) {
    Headers own = new RecordHeaders();
    // Each rejection appends a set of headers, which starts with the topic.
    List<Map<String, String>> rejections = new ArrayList<>();
    for (Header header : letter.headers()) {
      if (!header.key().startsWith(PREFIX)) {
        own.add(header);
      } else if (header.value() != null && !header.key().startsWith(PREFIX + "exception.")) {
        String name = header.key().substring(PREFIX.length());
        if (rejections.isEmpty() || rejections.get(rejections.size() - 1).containsKey(name)) {
          rejections.add(new HashMap<>());
        }
        rejections.get(rejections.size() - 1).put(name, new String(header.value(), UTF_8));
      }
    }
    String topic = rejections.isEmpty() ? null : rejections.get(0).get("topic");
    if (topic == null) {
      return null;
    }
    // A dead letter that someone has sent to its topic again has a new position there.
    Map<String, String> context = Map.of();
    Set<String> queues = new HashSet<>(Set.of(letter.topic()));
    for (Map<String, String> rejection : rejections) {
      String readFrom = rejection.getOrDefault("topic", letter.topic());
      if (readFrom.equals(topic)) {
        context = rejection;
      } else {
        queues.add(readFrom);
      }
    }
    String partition = context.getOrDefault("partition", "");
    String offset = context.getOrDefault("offset", "");
    if (!partition.matches("\\d{1,9}")
        || !offset.matches("\\d{1,18}")
        || !Records.isTopicName(topic)) {
      return null;
    }
    return new DeadLetter(
        new ConsumerRecord<>(
            topic,
            Integer.parseInt(partition),
            Long.parseLong(offset),
            letter.timestamp(),
            letter.timestampType(),
            letter.serializedKeySize(),
            letter.serializedValueSize(),
            letter.key(),
            letter.value(),
            own,
            Optional.empty()),
        context.getOrDefault("connector.name", ""),
        queues,
        context.getOrDefault("stage", "TASK_PUT").equals("TASK_PUT"));
  }

  /**
   * What a {@link ReplayLog} knows a record by. The content is part of it, because a topic that is
   * created anew has the same positions again. This is a stored format.
   */
  static String idOf(ConsumerRecord<byte[], byte[]> record) {
    return StoredJson.idOf(
        positionOf(record) + " " + digestOf(record.key()) + " " + digestOf(record.value()));
  }

  static TopicPartition partitionOf(ConsumerRecord<?, ?> record) {
    return new TopicPartition(record.topic(), record.partition());
  }

  static String positionOf(ConsumerRecord<?, ?> record) {
    return RecordPosition.of(partitionOf(record), record.offset());
  }

  private static String digestOf(byte @Nullable [] bytes) {
    return bytes == null ? "null" : UUID.nameUUIDFromBytes(bytes).toString();
  }
}
