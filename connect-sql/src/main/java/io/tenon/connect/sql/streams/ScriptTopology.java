package io.tenon.connect.sql.streams;

import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.physical.Fragment;
import io.tenon.connect.sql.runtime.TaskEnvironment;
import io.tenon.shaded.kafka.common.serialization.ByteArrayDeserializer;
import io.tenon.shaded.kafka.common.serialization.ByteArraySerializer;
import io.tenon.shaded.kafka.common.serialization.IntegerSerializer;
import io.tenon.shaded.kafka.common.serialization.Serdes;
import io.tenon.shaded.kafka.streams.Topology;
import io.tenon.shaded.kafka.streams.processor.StreamPartitioner;
import io.tenon.shaded.kafka.streams.processor.internals.InternalTopicProperties;
import io.tenon.shaded.kafka.streams.state.Stores;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The topology of a script. Each fragment is a source, one processor with its stores, and a sink
 * for each topic and shuffle that it writes. Every name comes from a topic or a statement.
 *
 * <p>It extends {@link Topology} because only the DSL has a public way to declare a repartition
 * topic, which Streams then purges.
 */
final class ScriptTopology extends Topology {
  private final TaskEnvironment task;
  private final UncommittedInput uncommitted = new UncommittedInput();

  ScriptTopology(TaskEnvironment task) {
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

  /** Returns the topics, other than shuffles, that a fragment may write. */
  private List<String> topicsOf(Fragment fragment) {
    return Stream.concat(
            task.plan()
                .stepsOf(fragment)
                .flatMap(
                    step ->
                        step instanceof PlanNode.SinkNode sink
                            ? Stream.of(sink.relation().topic().name())
                            : Stream.empty()),
            Stream.ofNullable(task.options().deadLetterTopic()))
        .distinct()
        .toList();
  }

  private List<String> shufflesOf(Fragment fragment) {
    return task.plan()
        .stepsOf(fragment)
        .flatMap(
            step ->
                step instanceof PlanNode.AggregateNode aggregate
                    ? Stream.of(aggregate.stateName())
                    : Stream.empty())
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
    addProcessor(name, () -> new FragmentProcessor(fragment, task, uncommitted), source);
    addStateStore(new CommitHook.HookBuilder(CommitHook.nameOf(fragment)), name);
    for (String store : fragment.stores()) {
      addStateStore(
          Stores.keyValueStoreBuilder(
                  Stores.persistentKeyValueStore(store), Serdes.ByteArray(), Serdes.ByteArray())
              .withCachingDisabled(),
          name);
    }
    for (String topic : topicsOf(fragment)) {
      addSink(
          sinkName(fragment, topic),
          topic,
          new ByteArraySerializer(),
          new ByteArraySerializer(),
          name);
    }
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
