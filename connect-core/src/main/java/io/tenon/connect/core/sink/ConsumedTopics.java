package io.tenon.connect.core.sink;

import io.tenon.connect.core.worker.WorkerConsumer;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The topics that a task's connector consumes, in any of its tasks. Any thread may use it. */
final class ConsumedTopics implements Supplier<Collection<String>> {
  private final @Nullable WorkerConsumer consumer;

  /** The least number of partitions that each topic can have, by those that were assigned. */
  private final Map<String, Integer> assigned = new ConcurrentHashMap<>();

  /** Without the worker's consumer, only the task's own topics are known. */
  ConsumedTopics(@Nullable WorkerConsumer consumer) {
    this.consumer = consumer;
  }

  void assign(Collection<TopicPartition> partitions) {
    partitions.forEach(
        partition -> assigned.merge(partition.topic(), partition.partition() + 1, Math::max));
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
}
