package io.tenon.connect.sql.runtime;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.sql.aggregate.AggregateOverflowException;
import io.tenon.connect.sql.aggregate.Aggregator;
import io.tenon.connect.sql.aggregate.TotalAggregate;
import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.format.TopicRecord;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.logical.RowField;
import io.tenon.connect.sql.state.ByteStore;
import io.tenon.connect.sql.state.HeapBudget.HeapShare;
import io.tenon.connect.sql.state.MultisetStore;
import io.tenon.connect.sql.state.RowCodec;
import io.tenon.connect.sql.state.StateCache;
import io.tenon.connect.sql.state.StateFormat;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The second half of an aggregate. It merges the entries that {@link GroupCombiner} has shuffled
 * into each group's state. Before a commit it passes on one change for each group that has changed.
 */
final class GroupMerger implements FragmentInput {
  private final PlanNode.AggregateNode node;
  private final RowCodec keyCodec;
  private final int firstAggregate;
  private final boolean sendsEveryUpdate;
  private final FragmentContext context;
  private final ByteStore store;
  private final StateCache<GroupState> groups;
  private final EffectLog effects;
  private final Operator next;
  private final Clock clock;
  private byte[] currentKey = {};

  /** The last argument builds the next operator, given a way to name the group being passed on. */
  GroupMerger(
      PlanNode.AggregateNode node,
      TaskEnvironment task,
      EffectLog effects,
      HeapShare heap,
      FragmentContext context,
      Function<Supplier<String>, Operator> next) {
    this.node = node;
    this.effects = effects;
    this.context = context;
    clock = task.clock();
    firstAggregate = RowField.FIRST_COLUMN + node.keys().size();
    keyCodec =
        RowCodec.ofKey(
            node.fields(), IntStream.range(RowField.FIRST_COLUMN, firstAggregate).toArray());
    sendsEveryUpdate = task.options().emitInterval().isZero();
    store = context.store(node.stateName());
    List<Aggregator> aggregators = node.aggregators();
    groups =
        new StateCache<>(store, key -> new GroupState(key, aggregators), heap, node.ttl(), clock);
    this.next = next.apply(this::describeCurrentKey);
  }

  @Override
  public void process(TopicRecord block) {
    BinaryInput in = StateFormat.open(requireNonNull(block.value()));
    if (in.readByte() != 0) {
      context.suggestCommit();
    }
    while (in.hasRemaining()) {
      merge(in);
    }
  }

  @Override
  public void flush() {
    groups.writeBack(
        group -> {
          if (!sendsEveryUpdate) {
            send(group);
          }
        });
  }

  @Override
  public void evict() {
    groups.evict();
  }

  @Override
  public void expire() {
    for (byte[] key : groups.findExpired()) {
      GroupState group = open(key);
      forget(group);
      group.time = clock.millis();
      close(group, 0);
    }
  }

  private void merge(BinaryInput in) {
    GroupState group = open(in.readSized());
    if (groups.isExpired(group)) {
      forget(group);
    } else if (group.isEmpty()) {
      group.time = 0;
    }
    group.rows += in.readLong();
    group.time = Math.max(group.time, in.readLong());
    int start = in.position();
    for (int i = 0; i < group.aggregates.length; i++) {
      group.aggregates[i].merge(in, new MultisetStore(store, group.bytes(), i));
    }
    close(group, in.position() - start);
  }

  /** Returns a group that is about to change, with the row that its change will retract. */
  private GroupState open(byte[] key) {
    GroupState group = groups.get(key);
    if (sendsEveryUpdate || !group.isChanged()) {
      group.sentRow = rowOf(group);
    }
    return group;
  }

  private void close(GroupState group, int addedBytes) {
    groups.changed(group, addedBytes);
    if (sendsEveryUpdate) {
      send(group);
    }
  }

  private void forget(GroupState group) {
    if (Stream.of(group.aggregates).anyMatch(TotalAggregate::storesValues)) {
      MultisetStore.clear(store, group.bytes());
    }
    group.clear();
  }

  private void send(GroupState group) {
    @Nullable Object[] row = rowOf(group);
    if (row != null || group.sentRow != null) {
      currentKey = group.bytes();
      next.process(group.sentRow, row, group.time);
      effects.apply();
    }
    group.sentRow = null;
  }

  private @Nullable Object @Nullable [] rowOf(GroupState group) {
    if (group.isEmpty()) {
      return null;
    }
    @Nullable Object[] row = new Object[firstAggregate + group.aggregates.length];
    row[RowField.ROWTIME] = group.time;
    keyCodec.decode(group.bytes(), row);
    for (int i = 0; i < group.aggregates.length; i++) {
      try {
        row[firstAggregate + i] = group.aggregates[i].result();
      } catch (AggregateOverflowException e) {
        throw new AggregateOverflowException(
            node.calls().get(i).location() + ": " + e.getMessage());
      }
    }
    return row;
  }

  private String describeCurrentKey() {
    @Nullable Object[] row = new Object[firstAggregate];
    keyCodec.decode(currentKey, row);
    return IntStream.range(RowField.FIRST_COLUMN, firstAggregate)
        .mapToObj(
            i ->
                (String)
                    Scalars.TEXT.from(node.fields().get(i).type()).apply(requireNonNull(row[i])))
        .collect(joining(", "));
  }
}
