package io.tenon.connect.sql.streams;

import io.tenon.connect.sql.execution.TaskEnvironment;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.logical.WindowedKey;
import io.tenon.connect.sql.physical.Edge;
import io.tenon.connect.sql.physical.Fragment;
import io.tenon.shaded.kafka.common.serialization.ByteArrayDeserializer;
import io.tenon.shaded.kafka.common.serialization.ByteArraySerializer;
import io.tenon.shaded.kafka.common.serialization.IntegerSerializer;
import io.tenon.shaded.kafka.common.serialization.Serdes;
import io.tenon.shaded.kafka.streams.Topology;
import io.tenon.shaded.kafka.streams.processor.StreamPartitioner;
import io.tenon.shaded.kafka.streams.processor.internals.InternalTopicProperties;
import io.tenon.shaded.kafka.streams.state.Stores;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * The topology of a script. Each fragment is a source, one processor with its stores, and a sink
 * for each topic and shuffle that it writes. Every name comes from a topic or a statement.
 *
 * <p>It extends {@link Topology} because only the DSL has a public way to declare a repartition
 * topic, which Streams then purges.
 */
final class ScriptTopology extends Topology {
  private final TaskEnvironment task;
  private final StreamThreadState thread;

  ScriptTopology(TaskEnvironment task, StreamThreadState thread) {
    this.thread = thread;
    this.task = task;
    task.shufflePartitions()
        .forEach(
            (name, partitions) ->
                internalTopologyBuilder.addInternalTopic(
                    Fragment.shuffleTopic(name), new InternalTopicProperties(partitions)));
    task.plan().fragments().forEach(this::add);
  }

  /** Returns the name of the sink through which a fragment writes a topic or a shuffle. */
  static String sinkName(Fragment fragment, String topic) {
    return fragment.name() + ">" + topic;
  }

  /**
   * Returns the topics, other than shuffles, that a fragment may write, each with its partitioner.
   */
  private Map<String, StreamPartitioner<byte[], byte[]>> topicsOf(Fragment fragment) {
    Map<String, StreamPartitioner<byte[], byte[]>> topics = new TreeMap<>();
    Stream.ofNullable(task.options().deadLetterTopic())
        .forEach(topic -> topics.put(topic, partitioner(null)));
    if (task.plan().logical().hasLateRecords()) {
      topics.put(task.options().lateTopic(), partitioner(null));
    }
    for (Edge edge : task.plan().edgesOf(fragment)) {
      if (edge.step() instanceof PlanNode.SinkNode sink) {
        topics.put(sink.relation().topic().name(), partitioner(sink.relation().topic().window()));
      }
    }
    return topics;
  }

  /**
   * As in Streams' DSL, all the windows of a key go to one partition. Otherwise the producer
   * decides.
   */
  @SuppressWarnings("removal") // It is still the interface's only abstract method.
  private static StreamPartitioner<byte[], byte[]> partitioner(@Nullable WindowedKey window) {
    return (topic, key, value, count) ->
        window == null || key == null
            ? Optional.empty()
            : Optional.of(
                Set.of(
                    Utils.toPositive(
                            Utils.murmur2(Arrays.copyOf(key, key.length - window.length())))
                        % count));
  }

  private List<String> shufflesOf(Fragment fragment) {
    return task.plan().edgesOf(fragment).stream()
        .flatMap(
            edge ->
                edge.step() instanceof PlanNode.ShuffledNode step
                    ? Stream.of(step.stateName())
                    : Stream.empty())
        .distinct()
        .toList();
  }

  private void add(Fragment fragment) {
    String name = fragment.name();
    String source = name + "<";
    addSource(
        // With a policy of its own, a source reports an invalid offset to SourceConsumer.
        io.tenon.shaded.kafka.streams.AutoOffsetReset.earliest(),
        source,
        new ByteArrayDeserializer(),
        new ByteArrayDeserializer(),
        fragment.input());
    addProcessor(name, () -> new FragmentProcessor(fragment, task, thread), source);
    addStateStore(new CommitHook.HookBuilder(CommitHook.nameOf(fragment)), name);
    for (String store : fragment.stores()) {
      addStateStore(
          Stores.keyValueStoreBuilder(
                  Stores.persistentKeyValueStore(store), Serdes.ByteArray(), Serdes.ByteArray())
              .withCachingDisabled(),
          name);
    }
    topicsOf(fragment)
        .forEach(
            (topic, partitioner) ->
                addSink(
                    sinkName(fragment, topic),
                    topic,
                    new ByteArraySerializer(),
                    new ByteArraySerializer(),
                    partitioner,
                    name));
    // A block's key is the number of its partition.
    @SuppressWarnings("removal") // It is still the interface's only abstract method.
    StreamPartitioner<Integer, byte[]> byKey =
        (topic, partition, block, count) -> Optional.of(Set.of(partition));
    for (String shuffle : shufflesOf(fragment)) {
      String topic = Fragment.shuffleTopic(shuffle);
      addSink(
          sinkName(fragment, topic),
          topic,
          new IntegerSerializer(),
          new ByteArraySerializer(),
          byKey,
          name);
    }
  }
}
