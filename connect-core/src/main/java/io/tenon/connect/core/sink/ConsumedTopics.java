package io.tenon.connect.core.sink;

import io.tenon.connect.core.offset.TruncateOrdering;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.config.SourceTopics;
import io.tenon.connect.core.sink.config.TruncateMode;
import io.tenon.connect.core.stage.ChainOptions;
import io.tenon.connect.core.stage.TopicRoutes;
import io.tenon.connect.core.worker.WorkerConsumer;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The topics that a task's connector consumes, in any of its tasks. Any thread may use it. */
final class ConsumedTopics implements SourceTopics {
  private final @Nullable WorkerConsumer consumer;

  /** The least number of partitions that each topic can have, by those that were assigned. */
  private final Map<String, Integer> assigned = new ConcurrentHashMap<>();

  private final TopicRoutes routes;
  private final boolean chainAllowsOrdering;

  /** The offset of each partition's last truncate for which the other partitions have stopped. */
  private final Map<TopicPartition, Long> orderedTruncates = new ConcurrentHashMap<>();

  /** Without the worker's consumer, only the task's own topics are known. */
  ConsumedTopics(@Nullable WorkerConsumer consumer, Map<String, String> connector) {
    this.consumer = consumer;
    routes = new TopicRoutes(connector);
    chainAllowsOrdering =
        !ChainOptions.transformsUnwrapEvents(connector) && !ChainOptions.dropsTruncates(connector);
  }

  TruncateOrdering truncateOrdering(SinkOptions options) {
    return new TruncateOrdering(
        chainAllowsOrdering && options.truncates() != TruncateMode.SKIPPED,
        options.store().deletesByAppending(),
        orderedTruncates::put);
  }

  void assign(Collection<TopicPartition> partitions) {
    for (TopicPartition partition : partitions) {
      WorkerConsumer.Topic topic = consumer == null ? null : consumer.topic(partition.topic());
      if (topic == null) {
        assigned.merge(partition.topic(), partition.partition() + 1, Math::max);
      } else {
        assigned.put(partition.topic(), topic.partitions());
      }
    }
  }

  @Override
  public int partitionsWhenAssigned(String name) {
    return assigned.getOrDefault(name, 1);
  }

  /** For use by the task's thread. */
  int partitionsOf(String name) {
    WorkerConsumer.Topic topic = consumer == null ? null : consumer.topic(name);
    return Math.max(assigned.getOrDefault(name, 1), topic == null ? 1 : topic.partitions());
  }

  @Override
  public Collection<String> get() {
    return consumer == null ? assigned.keySet() : consumer.subscribedTopics();
  }

  @Override
  public @Nullable String routed(String topic) {
    return routes.of(topic);
  }

  @Override
  public boolean isOrdered(TopicPartition partition, long truncateOffset) {
    WorkerConsumer.Topic topic = consumer == null ? null : consumer.topic(partition.topic());
    return topic == null
        || topic.partitions() == 1
        || orderedTruncates.getOrDefault(partition, -1L) == truncateOffset;
  }
}
