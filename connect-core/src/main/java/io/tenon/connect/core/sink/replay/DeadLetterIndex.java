package io.tenon.connect.core.sink.replay;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.sink.config.ReplayOptions;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The first positions of all the records in the dead-letter topics. A record that the first
 * connector has passed is in its table unless it is here.
 */
final class DeadLetterIndex {
  /** A word of 64 neighbouring offsets takes about 100 bytes of heap. */
  private static final int MAX_WORDS = 500_000;

  private final TopicReader reader;
  private final String wanted;
  private final Set<TopicPartition> queues = new HashSet<>();
  private final Map<TopicPartition, Long> cursors = new HashMap<>();
  private final Map<TopicPartition, Map<Long, Long>> bitmaps = new HashMap<>();
  private int words;
  private @Nullable String connector;

  /** If {@code wanted} is empty, all the dead letters must be one connector's. */
  DeadLetterIndex(TopicReader reader, String wanted) {
    this.reader = reader;
    this.wanted = wanted;
  }

  /** Makes these the topics to read. */
  void follow(Set<String> topics) {
    queues.clear();
    topics.forEach(topic -> queues.addAll(reader.partitions(topic)));
  }

  /** Reads the topics to their ends, and returns false if the time was up first. */
  boolean catchUp(BooleanSupplier hasTime) {
    Map<TopicPartition, Long> beginnings = reader.beginnings(queues);
    for (Map.Entry<TopicPartition, Long> end : reader.ends(queues).entrySet()) {
      TopicPartition queue = end.getKey();
      long beginning = requireNonNull(beginnings.get(queue));
      long next = Math.max(beginning, cursors.getOrDefault(queue, beginning));
      while (next < end.getValue()) {
        TopicReader.Chunk chunk = reader.read(queue, next, end.getValue());
        chunk.records().forEach(this::add);
        next = chunk.next();
        cursors.put(queue, next);
        if (next < end.getValue() && !hasTime.getAsBoolean()) {
          return false;
        }
      }
    }
    return true;
  }

  boolean contains(TopicPartition partition, long offset) {
    long word = bitmaps.getOrDefault(partition, Map.of()).getOrDefault(offset / Long.SIZE, 0L);
    return (word & bitOf(offset)) != 0;
  }

  /** The lowest offset of the partition that a dead letter has, or else {@link Long#MAX_VALUE}. */
  long lowestOffset(TopicPartition partition) {
    return bitmaps.getOrDefault(partition, Map.of()).entrySet().stream()
        .mapToLong(word -> word.getKey() * Long.SIZE + Long.numberOfTrailingZeros(word.getValue()))
        .min()
        .orElse(Long.MAX_VALUE);
  }

  private void add(ConsumerRecord<byte[], byte[]> record) {
    DeadLetter letter = DeadLetter.of(record);
    if (letter == null || !(wanted.isEmpty() || wanted.equals(letter.connector()))) {
      return;
    }
    if (connector != null && !connector.equals(letter.connector())) {
      // What one connector has rejected, the other may have written.
      throw new MisconfigurationException(
          "%s has dead letters of the connectors %s and %s; name the one to replay in %s"
              .formatted(record.topic(), connector, letter.connector(), ReplayOptions.CONNECTOR));
    }
    connector = letter.connector();
    long offset = letter.first().offset();
    Map<Long, Long> bitmap =
        bitmaps.computeIfAbsent(DeadLetter.partitionOf(letter.first()), first -> new HashMap<>());
    if (!bitmap.containsKey(offset / Long.SIZE) && ++words > MAX_WORDS) {
      throw new MisconfigurationException(
          "%s has too many dead letters to replay, more than %s; write the original topics again by resetting the offsets of %s"
              .formatted(record.topic(), MAX_WORDS, connector));
    }
    bitmap.merge(offset / Long.SIZE, bitOf(offset), (a, b) -> a | b);
  }

  private static long bitOf(long offset) {
    return 1L << (offset % Long.SIZE);
  }
}
