package io.tenon.connect.sql.group;

import io.tenon.connect.sql.aggregate.AggregateOverflowException;
import io.tenon.connect.sql.aggregate.Aggregator;
import io.tenon.connect.sql.aggregate.TotalAggregate;
import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;
import io.tenon.connect.sql.state.BinaryKey;
import io.tenon.connect.sql.state.ByteStore;
import io.tenon.connect.sql.state.CachedState;
import io.tenon.connect.sql.state.MultisetStore;
import io.tenon.connect.sql.state.StateFormat;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The state of one group: its number of rows, its latest event time, and its aggregates. */
final class GroupState extends CachedState {
  private static final int GROUP_BYTES = 160;
  private static final int AGGREGATE_BYTES = 48;

  /** About how much larger an entry of a multiset is on the heap than in the store. */
  private static final int EXPANSION = 6;

  private final List<Aggregator> aggregators;
  final TotalAggregate[] aggregates;
  long rows;
  long time;

  /** While it has unsent changes, the row that was last sent for it, if it had one. */
  @Nullable Object @Nullable [] sentRow;

  GroupState(BinaryKey key, List<Aggregator> aggregators) {
    super(key);
    this.aggregators = aggregators;
    aggregates = new TotalAggregate[aggregators.size()];
    clear();
  }

  void clear() {
    rows = 0;
    time = 0;
    Arrays.setAll(aggregates, i -> aggregators.get(i).totals().get());
  }

  /** Adds the rows and the partial aggregates of a shuffle's entry. The store has its multisets. */
  void merge(BinaryInput partial, ByteStore store) {
    rows += partial.readLong();
    time = Math.max(time, partial.readLong());
    for (int i = 0; i < aggregates.length; i++) {
      aggregates[i].merge(partial, new MultisetStore(store, bytes(), i));
    }
  }

  /** Takes over the rows of another group. */
  void absorb(GroupState other, ByteStore store) {
    rows += other.rows;
    time = Math.max(time, other.time);
    for (int i = 0; i < aggregates.length; i++) {
      aggregates[i].absorb(
          other.aggregates[i],
          new MultisetStore(store, bytes(), i),
          new MultisetStore(store, other.bytes(), i));
    }
    other.forget(store);
  }

  /** Empties the group, and deletes its multisets. */
  void forget(ByteStore store) {
    if (storesValues()) {
      MultisetStore.clear(store, bytes());
    }
    clear();
  }

  boolean storesValues() {
    for (TotalAggregate aggregate : aggregates) {
      if (aggregate.storesValues()) {
        return true;
      }
    }
    return false;
  }

  @Override
  protected boolean isEmpty() {
    return rows == 0;
  }

  @Override
  protected void read(BinaryInput in) {
    rows = in.readLong();
    time = in.readLong();
    for (TotalAggregate aggregate : aggregates) {
      aggregate.read(in);
    }
  }

  @Override
  protected void write(BinaryOutput out) {
    out.writeLong(rows).writeLong(time);
    for (TotalAggregate aggregate : aggregates) {
      aggregate.write(out);
    }
    if (out.size() > StateFormat.MAX_ENTRY_BYTES) {
      throw new AggregateOverflowException(
          "a group has collected more than "
              + StateFormat.MAX_ENTRY_BYTES
              + " bytes of values; use TOPK or LATEST_BY_OFFSET(value, n)");
    }
  }

  @Override
  protected long heapBytes(int storedBytes) {
    return GROUP_BYTES
        + bytes().length
        + (long) AGGREGATE_BYTES * aggregates.length
        + (long) EXPANSION * storedBytes;
  }
}
