package io.tenon.connect.transforms.query;

import com.github.benmanes.caffeine.cache.Cache;
import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.core.concurrent.Caches;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.record.RecordPosition;
import io.tenon.connect.core.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Chooses the topic and the partition of each result. Only the source's thread uses it. */
final class OutputPartitioner {
  private static final int MAX_TOPICS = 1024;
  private static final Duration COUNT_LIFETIME = Duration.ofSeconds(30);

  private final StreamOptions options;
  private final Function<String, Integer> counter;
  private final Cache<String, Integer> partitionCounts;

  /**
   * Connect gives a task no access to the worker's cluster, so an output topic's partitions are
   * counted in the source's cluster.
   */
  OutputPartitioner(StreamOptions options, TopicAdmin admin, QueryMetrics metrics, Clock clock) {
    this.options = options;
    partitionCounts = Caches.bounded(MAX_TOPICS, COUNT_LIFETIME, clock);
    Retrier retry = new Retrier(options.retry(), clock, metrics.retries::increment);
    counter =
        name -> {
          try {
            return retry
                .call(() -> Optional.ofNullable(admin.find(name)))
                .map(TopicAdmin.Topic::partitionCount)
                .orElse(0);
          } catch (MisconfigurationException unauthorized) {
            return 0;
          }
        };
  }

  String topic(SourceRecord result, PartitionCursor source) {
    String topic = result.topic();
    if (topic == null || topic.equals(source.partition.topic())) {
      return options.topic();
    } else if (options.sources().contains(topic)) {
      throw new MisconfigurationException(
          RecordPosition.of(result)
              + ": a stage routes it to "
              + topic
              + ", which is in "
              + StreamOptions.SOURCES
              + ", so the connector would read its own output");
    }
    return topic;
  }

  /** Returns null to leave the choice to the producer, which hashes the key. */
  @Nullable Integer partition(SourceRecord result, PartitionCursor source, String topic) {
    Integer chosen = result.kafkaPartition();
    int own = source.partition.partition();
    if (chosen != null && chosen != own) {
      return chosen;
    } else if (result.key() == null) {
      // The producer would spread records with no key over all partitions, and lose their order.
      return own % Math.max(1, partitionCounts.get(topic, counter));
    }
    return chosen != null
            && options.keepsPartitions()
            && partitionCounts.get(topic, counter) == source.topic.partitionCount
        ? chosen
        : null;
  }
}
