package io.tenon.connect.sql.runtime;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.cdc.UnavailableValue;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;
import io.tenon.connect.sql.format.SourceDecoder;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.logical.TopicColumn.RecordPart;
import io.tenon.connect.sql.state.BinaryKey;
import io.tenon.connect.sql.state.CachedState;
import io.tenon.connect.sql.state.HeapBudget.HeapShare;
import io.tenon.connect.sql.state.RowCodec;
import io.tenon.connect.sql.state.StateCache;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the current row of each key of a source table, and so turns its upserts into changes that
 * have the row to retract. It stores only the columns that later steps read.
 */
final class TableMaterializer {
  private final PlanNode.ScanNode node;
  private final int[] keyColumns;
  private final int[] valueColumns;
  private final RowCodec keyCodec;
  private final RowCodec valueCodec;
  private final StateCache<CurrentRow> rows;
  private final EffectLog effects;
  private final Operator next;
  private final Clock clock;

  private static final class CurrentRow extends CachedState {
    private static final int OVERHEAD = 160;

    byte @Nullable [] columns;

    CurrentRow(BinaryKey key) {
      super(key);
    }

    @Override
    protected boolean isEmpty() {
      return columns == null;
    }

    @Override
    protected void read(BinaryInput in) {
      columns = in.readSized();
    }

    @Override
    protected void write(BinaryOutput out) {
      out.writeSized(requireNonNull(columns));
    }

    @Override
    protected long heapBytes(int storedBytes) {
      return (long) OVERHEAD + bytes().length + storedBytes;
    }
  }

  TableMaterializer(
      PlanNode.ScanNode node,
      TaskEnvironment task,
      EffectLog effects,
      HeapShare heap,
      FragmentContext context,
      Operator next) {
    this.node = node;
    this.effects = effects;
    this.next = next;
    clock = task.clock();
    keyColumns = node.relation().indexesOf(RecordPart.KEY);
    BitSet stored = task.plan().neededColumns(node);
    IntStream.of(keyColumns).forEach(stored::clear);
    valueColumns = stored.stream().toArray();
    keyCodec = RowCodec.ofKey(node.fields(), keyColumns);
    valueCodec = RowCodec.ofValue(node.fields(), valueColumns);
    rows =
        new StateCache<>(context.store(node.stateName()), CurrentRow::new, heap, node.ttl(), clock);
  }

  void process(@Nullable Object[] row, SourceDecoder.Outcome outcome, long time) {
    CurrentRow current = rows.get(keyCodec.encode(row));
    @Nullable Object[] before = decode(current, row.length);
    if (outcome == SourceDecoder.Outcome.EVENT_ROW) {
      keepUnchangedValues(before, row);
    }
    change(current, before, outcome == SourceDecoder.Outcome.DELETE ? null : row, time);
  }

  void flush() {
    rows.writeBack(row -> {});
  }

  void evict() {
    rows.evict();
  }

  void expire() {
    int width = node.fields().size();
    for (byte[] key : rows.findExpired()) {
      CurrentRow current = rows.get(key);
      change(current, decode(current, width), null, clock.millis());
      effects.apply();
    }
  }

  private void change(
      CurrentRow current,
      @Nullable Object @Nullable [] before,
      @Nullable Object @Nullable [] after,
      long time) {
    if (before != null || after != null) {
      byte[] columns = after == null ? null : valueCodec.encode(after);
      next.process(before, after, time);
      effects.defer(
          () -> {
            int growth =
                (columns == null ? 0 : columns.length)
                    - (current.columns == null ? 0 : current.columns.length);
            current.columns = columns;
            rows.changed(current, growth);
          });
    }
  }

  private @Nullable Object @Nullable [] decode(CurrentRow current, int width) {
    if (current.columns == null) {
      return null;
    }
    @Nullable Object[] row = new Object[width];
    keyCodec.decode(current.bytes(), row);
    valueCodec.decode(current.columns, row);
    return row;
  }

  /** Debezium sends a marker in place of a large value that an update has left unchanged. */
  private void keepUnchangedValues(@Nullable Object @Nullable [] before, @Nullable Object[] row) {
    for (int column : valueColumns) {
      Object value = row[column];
      if (value != null && UnavailableValue.is(value)) {
        if (before == null) {
          throw new BadRecordException(UnavailableValue.PROBLEM)
              .at("column " + Names.quote(node.fields().get(column).name()));
        }
        row[column] = before[column];
      }
    }
  }
}
