package io.tenon.connect.sql.runtime;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.sql.aggregate.Aggregator;
import io.tenon.connect.sql.aggregate.PartialAggregate;
import io.tenon.connect.sql.codec.BinaryOutput;
import io.tenon.connect.sql.eval.EvaluationContext;
import io.tenon.connect.sql.eval.Evaluator;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.logical.RowField;
import io.tenon.connect.sql.state.BinaryKey;
import io.tenon.connect.sql.state.HeapBudget.HeapShare;
import io.tenon.connect.sql.state.RowCodec;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The first half of an aggregate. It sums up each group's changes until the next commit, and then
 * sends one entry for the group through the shuffle: its key, the net number of rows added, the
 * latest event time, and each partial aggregate. {@link GroupMerger} is the second half.
 */
final class GroupCombiner implements Operator {
  private static final int GROUP_BYTES = 150;
  private static final int AGGREGATE_BYTES = 64;
  private static final int ENTRY_BYTES = 80;

  /** A group is sent early when its values reach this size, so that it fits in a record. */
  private static final int MAX_GROUP_BYTES = 1 << 20;

  private final Evaluator[] keys;
  private final RowCodec keyCodec;
  private final Aggregator[] aggregators;
  private final boolean sendsEveryUpdate;
  private final ShuffleWriter shuffle;
  private final EffectLog effects;
  private final HeapShare heap;
  private final StatementMetrics metrics;
  private final Map<BinaryKey, PartialGroup> groups = new HashMap<>();
  private long heapBytes;

  /** What one row gives its group. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Contribution(BinaryKey key, @Nullable Object[] arguments) {}

  private static final class PartialGroup extends BinaryKey {
    final PartialAggregate[] aggregates;
    long rows;
    long time;
    int valueBytes;

    PartialGroup(BinaryKey key, Aggregator[] aggregators) {
      super(key);
      aggregates = new PartialAggregate[aggregators.length];
      Arrays.setAll(aggregates, i -> aggregators[i].partials().get());
    }
  }

  GroupCombiner(
      PlanNode.AggregateNode node,
      TaskEnvironment task,
      EffectLog effects,
      HeapShare heap,
      FragmentContext context) {
    this.effects = effects;
    this.heap = heap;
    keys = node.keys().stream().map(RowOperators::compile).toArray(Evaluator[]::new);
    keyCodec =
        RowCodec.ofKey(
            node.fields().subList(RowField.FIRST_COLUMN, node.fields().size()),
            IntStream.range(0, keys.length).toArray());
    aggregators = node.aggregators().toArray(Aggregator[]::new);
    sendsEveryUpdate = task.options().emitInterval().isZero();
    shuffle =
        new ShuffleWriter(
            node.stateName(),
            requireNonNull(task.shufflePartitions().get(node.stateName())),
            context);
    metrics = task.metricsOf(node.statement());
  }

  @Override
  public void process(
      @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after, long time) {
    Contribution retracted = before == null ? null : evaluate(before);
    Contribution added = after == null ? null : evaluate(after);
    effects.defer(
        () -> {
          if (retracted != null) {
            apply(retracted, -1, time);
          }
          if (added != null) {
            apply(added, 1, time);
          } else if (after != null) {
            metrics.skipped.increment();
          }
          if (sendsEveryUpdate) {
            writeGroups();
          }
        });
  }

  void flush() {
    writeGroups();
    shuffle.flush();
  }

  /** Returns null for a row with a null in its key, which belongs to no group. */
  private @Nullable Contribution evaluate(@Nullable Object[] row) {
    EvaluationContext context = new EvaluationContext(row);
    @Nullable Object[] key = new Object[keys.length];
    for (int i = 0; i < key.length; i++) {
      key[i] = keys[i].evaluate(context);
      if (key[i] == null) {
        return null;
      }
    }
    @Nullable Object[] arguments = new Object[aggregators.length];
    for (int i = 0; i < arguments.length; i++) {
      arguments[i] = aggregators[i].argument().evaluate(context);
    }
    return new Contribution(new BinaryKey(keyCodec.encode(key)), arguments);
  }

  private void apply(Contribution row, int weight, long time) {
    PartialGroup group = groups.get(row.key);
    if (group == null) {
      group = new PartialGroup(row.key, aggregators);
      groups.put(group, group);
      count(GROUP_BYTES + row.key.bytes().length + AGGREGATE_BYTES * aggregators.length);
    }
    group.rows += weight;
    group.time = Math.max(group.time, time);
    for (int i = 0; i < aggregators.length; i++) {
      Object argument = row.arguments[i];
      if (argument != null) {
        group.aggregates[i].add(argument, weight);
      }
      if (argument instanceof byte[] entry) {
        group.valueBytes += ENTRY_BYTES + entry.length;
        count(ENTRY_BYTES + entry.length);
      }
    }
    if (group.valueBytes > MAX_GROUP_BYTES && weight > 0) {
      groups.remove(group);
      write(group);
      count(-group.valueBytes);
    }
  }

  private void writeGroups() {
    groups.values().forEach(this::write);
    groups.clear();
    count(-heapBytes);
  }

  private void write(PartialGroup group) {
    BinaryOutput out =
        shuffle.startEntry(group.bytes()).writeLong(group.rows).writeLong(group.time);
    for (PartialAggregate aggregate : group.aggregates) {
      aggregate.write(out);
    }
  }

  private void count(long bytes) {
    heapBytes += bytes;
    heap.add(bytes);
  }
}
