package io.tenon.connect.core.sink.mapping;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.table.MergeFunction;
import io.tenon.connect.core.table.MergeSpec;
import io.tenon.connect.core.table.RowShape;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Numbers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Applies a table's merge functions in memory, so that many changes of a key become one row. It
 * declines wherever the database might reach another result by applying the changes one at a time.
 */
public final class PreAggregator {
  private final List<Column> columns;
  private final MergeSpec mergeSpec;
  private final boolean possible;
  private final Map<Integer, Coercion> sums = new HashMap<>();

  PreAggregator(Table table, MergeSpec mergeSpec) {
    this.columns = table.columns();
    this.mergeSpec = mergeSpec;
    // A constraint must see each change: a balance may not dip below zero, even for a moment.
    possible = !table.checksRows() && mergeSpec.version() < 0;
    mergeSpec
        .functions()
        .forEach(
            (column, function) -> {
              if (function.adds()) {
                sums.put(column, columns.get(column).type().from(null));
              }
            });
  }

  /** Returns the two changes as one, or null if they must be written one after the other. */
  public @Nullable TableChange aggregate(TableChange earlier, TableChange later) {
    RowShape shape = later.shape();
    if (!possible
        || earlier.kind() != later.kind()
        || !shape.equals(earlier.shape())
        || !shape.nulled().isEmpty()) {
      return null;
    }
    @Nullable Object[] old = earlier.row();
    @Nullable Object[] row = later.row();
    for (int i = shape.written().nextSetBit(0); i >= 0; i = shape.written().nextSetBit(i + 1)) {
      Object stored = old[i];
      Object value = row[i];
      if (stored != null && value != null) {
        row[i] = combine(i, stored, value);
        if (row[i] == null) {
          return null;
        }
      } else if (!columns.get(i).nullable()) {
        return null;
      } else if (value == null && mergeSpec.of(i) != MergeFunction.LAST) {
        row[i] = stored;
      }
    }
    return later.withRow(row);
  }

  /** Returns null if only the database can compute the result. */
  private @Nullable Object combine(int column, Object stored, Object value) {
    MergeFunction function = mergeSpec.of(column);
    return switch (function) {
      case LAST, LAST_NON_NULL -> value;
      case FIRST -> stored;
      case SUM, COUNT -> sum(column, stored, value);
      case MIN, MAX -> {
        OptionalInt order = columns.get(column).compare(value, stored);
        yield order.isEmpty()
            ? null
            : (function == MergeFunction.MIN ? order.getAsInt() < 0 : order.getAsInt() > 0)
                ? value
                : stored;
      }
    };
  }

  /** Floats are left alone, because their sum depends on the order of adding. */
  private @Nullable Object sum(int column, Object a, Object b) {
    if (columns.get(column).category() != Column.Category.EXACT) {
      return null;
    }
    try {
      return requireNonNull(sums.get(column)).apply(Numbers.toDecimal(a).add(Numbers.toDecimal(b)));
    } catch (BadRecordException outOfRange) {
      return null;
    }
  }
}
