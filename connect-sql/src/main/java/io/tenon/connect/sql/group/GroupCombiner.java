package io.tenon.connect.sql.group;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.sql.aggregate.Aggregator;
import io.tenon.connect.sql.aggregate.PartialAggregate;
import io.tenon.connect.sql.codec.BinaryOutput;
import io.tenon.connect.sql.eval.EvaluationContext;
import io.tenon.connect.sql.eval.Evaluator;
import io.tenon.connect.sql.execution.EffectLog;
import io.tenon.connect.sql.execution.FragmentEnvironment;
import io.tenon.connect.sql.execution.Operator;
import io.tenon.connect.sql.execution.RowOperators;
import io.tenon.connect.sql.execution.StatementMetrics;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.logical.RowField;
import io.tenon.connect.sql.logical.WindowSpec;
import io.tenon.connect.sql.shuffle.ShuffleWriter;
import io.tenon.connect.sql.state.BinaryKey;
import io.tenon.connect.sql.state.HeapBudget;
import io.tenon.connect.sql.state.RowCodec;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The first half of an aggregate. It sums up each group's changes until the next commit, and then
 * sends one entry for the group through the shuffle: its key, the net number of rows added, the
 * latest event time, and each partial aggregate. A merger is the second half.
 *
 * <p>With windows it sums up each slice of a group, and the entry has the slice's bounds too. A
 * slice holds the rows that count in the same windows, so a row is added once however many windows
 * overlap. For sessions, a slice is a run of rows with no gap between them.
 */
public final class GroupCombiner implements Operator {
  private static final int GROUP_BYTES = 170;
  private static final int AGGREGATE_BYTES = 64;
  private static final int ENTRY_BYTES = 80;

  /** A group is sent early when its values reach this size, so that it fits in a record. */
  private static final int MAX_GROUP_BYTES = 1 << 20;

  /** A key's slices are sent early when it has this many, so that searching them stays quick. */
  private static final int MAX_SLICES = 8;

  private final Evaluator[] keys;
  private final RowCodec keyCodec;
  private final Aggregator[] aggregators;
  private final @Nullable WindowSpec window;
  private final boolean sendsEveryUpdate;
  private final ShuffleWriter shuffle;
  private final EffectLog effects;
  private final HeapBudget.HeapShare heap;
  private final StatementMetrics metrics;
  private final BinaryOutput windowedPartial = new BinaryOutput();

  /** The newest slice of each key. */
  private final Map<BinaryKey, PartialGroup> groups = new HashMap<>();

  private long heapBytes;

  /**
   * What one row gives its group. The bounds are the starts of its first and its last open window,
   * or for sessions its time.
   */
  @SuppressWarnings("ArrayRecordComponent")
  private record Contribution(BinaryKey key, @Nullable Object[] arguments, long first, long last) {}

  private static final class PartialGroup extends BinaryKey {
    final PartialAggregate[] aggregates;
    final @Nullable PartialGroup older;
    final int slices;
    long first;
    long last;
    long rows;
    long time;
    int valueBytes;

    PartialGroup(Contribution row, Aggregator[] aggregators, @Nullable PartialGroup older) {
      super(row.key);
      this.older = older;
      slices = older == null ? 1 : older.slices + 1;
      first = row.first;
      last = row.last;
      aggregates = new PartialAggregate[aggregators.length];
      Arrays.setAll(aggregates, i -> aggregators[i].partials().get());
    }
  }

  public GroupCombiner(
      PlanNode.AggregateNode node, FragmentEnvironment fragment, ShuffleWriter shuffle) {
    this.shuffle = shuffle;
    effects = fragment.effects();
    heap = fragment.heap();
    keys = node.keys().stream().map(RowOperators::compile).toArray(Evaluator[]::new);
    keyCodec =
        RowCodec.ofKey(
            node.fields().subList(RowField.FIRST_COLUMN, node.fields().size()),
            IntStream.range(0, keys.length).toArray());
    aggregators = node.aggregators().toArray(Aggregator[]::new);
    window = node.window();
    sendsEveryUpdate = fragment.sendsEveryUpdate();
    metrics = fragment.task().metricsOf(node.statement());
  }

  @Override
  public void process(
      @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after, long time) {
    Contribution retracted = before == null ? null : evaluate(before, time);
    Contribution added = after == null ? null : evaluate(after, time);
    effects.defer(
        () -> {
          if (retracted != null) {
            apply(retracted, -1, time);
          }
          if (added == null && after != null) {
            metrics.skipped.increment();
          } else if (added != null && added.first <= added.last) {
            apply(added, 1, time);
          }
          if (sendsEveryUpdate) {
            flush();
          }
        });
  }

  /** Gives every group to the shuffle's writer. */
  public void flush() {
    groups.values().forEach(this::write);
    groups.clear();
    count(-heapBytes);
  }

  /**
   * Returns null for a row with a null in its key, which belongs to no group. A row that is late
   * for all its windows gets a first bound after its last.
   */
  private @Nullable Contribution evaluate(@Nullable Object[] row, long time) {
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
    BinaryKey encoded = new BinaryKey(keyCodec.encode(key));
    if (window == null) {
      return new Contribution(encoded, arguments, 0, 0);
    }
    long watermark = (Long) requireNonNull(row[RowField.WATERMARK]);
    boolean isLate = window.isLate(time, watermark);
    return window.isSession()
        ? new Contribution(encoded, arguments, isLate ? time + 1 : time, time)
        : new Contribution(
            encoded,
            arguments,
            isLate ? window.firstOpenStart(watermark) : window.firstStart(time),
            window.lastStart(time));
  }

  private void apply(Contribution row, int weight, long time) {
    PartialGroup group = sliceOf(row);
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
      write(requireNonNull(groups.remove(group)));
    }
  }

  private PartialGroup sliceOf(Contribution row) {
    PartialGroup newest = groups.get(row.key);
    for (PartialGroup slice = newest; slice != null; slice = slice.older) {
      if (slice.first == row.first && slice.last == row.last) {
        return slice;
      } else if (window != null
          && window.isSession()
          && row.last >= slice.first - window.sizeMs()
          && row.first <= slice.last + window.sizeMs()) {
        slice.first = Math.min(slice.first, row.first);
        slice.last = Math.max(slice.last, row.last);
        return slice;
      }
    }
    if (newest != null) {
      // The map would keep the old slice as its key.
      groups.remove(newest);
      if (newest.slices == MAX_SLICES) {
        write(newest);
        newest = null;
      }
    }
    PartialGroup slice = new PartialGroup(row, aggregators, newest);
    groups.put(slice, slice);
    count(sizeOf(slice));
    return slice;
  }

  /** Writes a key's slices, the oldest first. */
  private void write(PartialGroup group) {
    if (group.older != null) {
      write(group.older);
    }
    BinaryOutput entry = shuffle.startEntry(group.bytes()).writeSized(group.bytes());
    BinaryOutput partial = window == null ? entry : windowedPartial.reset();
    partial.writeLong(group.rows).writeLong(group.time);
    for (PartialAggregate aggregate : group.aggregates) {
      aggregate.write(partial);
    }
    if (window != null) {
      entry
          .writeLong(group.first)
          .writeLong(group.last - group.first)
          .writeSized(partial.toByteArray());
    }
    count(-sizeOf(group) - group.valueBytes);
  }

  private long sizeOf(PartialGroup group) {
    return GROUP_BYTES + group.bytes().length + (long) AGGREGATE_BYTES * aggregators.length;
  }

  private void count(long bytes) {
    heapBytes += bytes;
    heap.add(bytes);
  }
}
