package io.tenon.connect.transforms.query;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.transforms.kafka.PartitionReader;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a task's partitions so that each key's records stay in order.
 *
 * <p>When a topic gains partitions, keys move between partitions, and a consumer may return a key's
 * new records before its old ones. Producers move their keys only once they learn of the new
 * partitions. So all records that are written until {@code source.growth.merge.ms} has passed are
 * merged by timestamp. After that, records pass in the consumer's order.
 *
 * <p>If no stored offset says how many partitions a topic had, the reader samples the first records
 * of each partition. In a topic that has grown, some of them have a key that Kafka's default
 * partitioner would now put in another partition.
 */
final class OrderedReader {
  private static final Logger LOG = LoggerFactory.getLogger(OrderedReader.class);

  /** Of two records in the same millisecond, the one in the older partition comes first. */
  private static final Comparator<ConsumerRecord<byte[], byte[]>> BY_TIME =
      Comparator.<ConsumerRecord<byte[], byte[]>>comparingLong(ConsumerRecord::timestamp)
          .thenComparingInt(ConsumerRecord::partition);

  private final PartitionReader reader;
  private final PartitionCursors cursors;
  private final TopicAdmin admin;
  private final Duration growthMerge;
  private final Clock clock;

  /** The end offsets that the merge has not yet reached. */
  private final Map<TopicPartition, Long> unreached = new HashMap<>();

  /**
   * Records that wait to be merged. A partition that has records here is paused, so this holds at
   * most one poll of each.
   */
  private final Map<TopicPartition, Deque<ConsumerRecord<byte[], byte[]>>> buffered =
      new HashMap<>();

  private boolean sampling;
  private boolean merging;
  private long growthNoticedAt;

  /**
   * Whether producers may have written keys to their old partitions since the end offsets were
   * read.
   */
  private boolean endsMayMove;

  /**
   * Records in the order in which their results are to be written.
   *
   * @param positions the next offset of each partition, after these records
   */
  record Polled(
      List<ConsumerRecord<byte[], byte[]>> records, Map<TopicPartition, Long> positions) {}

  OrderedReader(
      PartitionReader reader,
      PartitionCursors cursors,
      TopicAdmin admin,
      Duration growthMerge,
      Clock clock) {
    this.reader = reader;
    this.cursors = cursors;
    this.admin = admin;
    this.growthMerge = growthMerge;
    this.clock = clock;
    Map<TopicPartition, Long> positions = cursors.positions();
    reader.include(positions, cursors.lastRead());
    boolean grown = cursors.topics().stream().anyMatch(SourceTopic::hasGrown);
    sampling = !grown && cursors.topics().stream().anyMatch(SourceTopic::mayHaveGrown);
    merging = grown || sampling;
    if (grown) {
      noticeGrowth(positions);
    } else if (sampling) {
      unreached.putAll(admin.ends(positions.keySet(), IsolationLevel.READ_COMMITTED));
      dropReachedEnds(positions);
    }
    if (merging) {
      pauseAllButTheAwaited();
    }
  }

  /** The records of the previous call must have been handed over before this call. */
  Polled poll() {
    if (merging && !endsMayMove && unreached.isEmpty()) {
      merging = false;
      cursors.topics().forEach(SourceTopic::markOrdered);
      reader.pauseOnly(Set.of());
    }
    ConsumerRecords<byte[], byte[]> polled = reader.poll();
    Map<TopicPartition, Long> positions = reader.positions();
    if (!merging) {
      List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>(polled.count());
      polled.forEach(records::add);
      return new Polled(records, positions);
    }
    for (TopicPartition partition : polled.partitions()) {
      buffered
          .computeIfAbsent(partition, absent -> new ArrayDeque<>())
          .addAll(polled.records(partition));
    }
    dropReachedEnds(positions);
    if (sampling && knowsEachNextRecord()) {
      sampling = false;
      if (findMovedKeys()) {
        noticeGrowth(positions);
      } else {
        unreached.clear();
      }
    } else if (endsMayMove && (!polled.isEmpty() || (unreached.isEmpty() && buffered.isEmpty()))) {
      // End offsets that are read after a record has arrived cover all earlier records of its key.
      readEnds(positions);
    }
    List<ConsumerRecord<byte[], byte[]>> records = knowsEachNextRecord() ? merge() : List.of();
    buffered.forEach((partition, queue) -> positions.put(partition, queue.element().offset()));
    pauseAllButTheAwaited();
    return new Polled(records, positions);
  }

  /**
   * Takes records in timestamp order, and stops when a partition runs out of buffered records
   * before its end offset.
   */
  private List<ConsumerRecord<byte[], byte[]>> merge() {
    Queue<Deque<ConsumerRecord<byte[], byte[]>>> queues =
        new PriorityQueue<>(comparing(Deque::element, BY_TIME));
    queues.addAll(buffered.values());
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    while (!queues.isEmpty()) {
      Deque<ConsumerRecord<byte[], byte[]>> earliest = queues.remove();
      ConsumerRecord<byte[], byte[]> record = earliest.remove();
      records.add(record);
      if (!earliest.isEmpty()) {
        queues.add(earliest);
        continue;
      }
      TopicPartition partition = new TopicPartition(record.topic(), record.partition());
      buffered.remove(partition);
      if (unreached.containsKey(partition)) {
        break;
      }
    }
    return records;
  }

  /**
   * A producer with a custom partitioner is mistaken for growth here. That is harmless, since a
   * needless merge only costs time.
   */
  private boolean findMovedKeys() {
    buffered.forEach(
        (partition, records) -> {
          SourceTopic topic = cursors.of(partition).topic;
          if (topic.mayHaveGrown()
              && records.stream()
                  .anyMatch(
                      record -> TopicGrowthDetector.isElsewhereNow(record, topic.partitionCount))) {
            LOG.info("{} may have grown, so its records so far are read by time", topic.name);
            topic.markGrown();
          }
        });
    return cursors.topics().stream().anyMatch(SourceTopic::hasGrown);
  }

  private boolean knowsEachNextRecord() {
    return buffered.keySet().containsAll(unreached.keySet());
  }

  private void noticeGrowth(Map<TopicPartition, Long> positions) {
    growthNoticedAt = clock.nanoTime();
    readEnds(positions);
  }

  private void readEnds(Map<TopicPartition, Long> positions) {
    endsMayMove = Duration.ofNanos(clock.nanoTime() - growthNoticedAt).compareTo(growthMerge) < 0;
    // An old record of a key may stand behind an open transaction.
    unreached.putAll(admin.ends(positions.keySet(), IsolationLevel.READ_UNCOMMITTED));
    dropReachedEnds(positions);
  }

  private void dropReachedEnds(Map<TopicPartition, Long> positions) {
    unreached
        .entrySet()
        .removeIf(end -> requireNonNull(positions.get(end.getKey())) >= end.getValue());
  }

  private void pauseAllButTheAwaited() {
    Set<TopicPartition> paused = new HashSet<>(cursors.positions().keySet());
    paused.removeIf(
        partition -> unreached.containsKey(partition) && !buffered.containsKey(partition));
    reader.pauseOnly(paused);
  }
}
