package io.tenon.connect.transforms.query;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.cluster.ClientOptions;
import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.transforms.kafka.PartitionReader;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;

/**
 * Infers that a topic once had fewer partitions, which Kafka does not record, from the partitions
 * that its keys are in.
 */
final class TopicGrowthDetector {
  private static final Duration SAMPLE_TIMEOUT = Duration.ofSeconds(2);

  private TopicGrowthDetector() {}

  /** Whether Kafka's default partitioner would now put the record in another partition. */
  static boolean isElsewhereNow(ConsumerRecord<byte[], byte[]> record, int partitions) {
    return record.key() != null && !isHashedHere(record, partitions);
  }

  /**
   * Whether the first records from these offsets show that the topic has grown: all of them were
   * placed by the default partitioner, and some of them while the topic had fewer partitions.
   */
  static boolean showsGrowth(
      TopicAdmin.Topic topic,
      Map<TopicPartition, Long> from,
      ClientOptions client,
      TopicAdmin admin,
      Clock clock) {
    Map<TopicPartition, Long> ends = admin.ends(from.keySet(), IsolationLevel.READ_COMMITTED);
    Set<TopicPartition> done = new HashSet<>(from.keySet());
    done.removeIf(each -> requireNonNull(from.get(each)) < requireNonNull(ends.get(each)));
    if (done.size() == from.size()) {
      return false;
    }
    boolean moved = false;
    long deadline = clock.nanoTime() + SAMPLE_TIMEOUT.toNanos();
    try (PartitionReader reader = new PartitionReader(client, clock)) {
      reader.include(from, Map.of());
      while (done.size() < from.size() && clock.nanoTime() - deadline < 0) {
        reader.pauseOnly(done);
        ConsumerRecords<byte[], byte[]> polled = reader.poll();
        done.addAll(polled.partitions());
        for (ConsumerRecord<byte[], byte[]> record : polled) {
          if (!isElsewhereNow(record, topic.partitionCount())) {
            continue;
          } else if (IntStream.range(1, topic.partitionCount())
              .noneMatch(fewer -> isHashedHere(record, fewer))) {
            // No count of partitions explains this record, so its producer has a custom
            // partitioner.
            return false;
          }
          moved = true;
        }
      }
    }
    return moved;
  }

  private static boolean isHashedHere(ConsumerRecord<byte[], byte[]> record, int partitions) {
    return Utils.toPositive(Utils.murmur2(record.key())) % partitions == record.partition();
  }
}
