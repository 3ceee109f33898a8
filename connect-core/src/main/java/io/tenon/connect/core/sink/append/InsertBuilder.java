package io.tenon.connect.core.sink.append;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.store.Insert;
import io.tenon.connect.core.store.LazyRows;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.value.Numbers;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes one insert of changes to one table. */
final class InsertBuilder {
  private InsertBuilder() {}

  /**
   * Keeps the change of each key that the table would keep: the last one with the highest version.
   */
  static List<TableChange> latestPerKey(List<TableChange> changes) {
    if (changes.get(0).version() == null) {
      return changes;
    }
    Map<Object, TableChange> newest = new LinkedHashMap<>(2 * changes.size());
    for (TableChange change : changes) {
      newest.merge(
          requireNonNull(change.key()),
          change,
          (held, later) ->
              isBefore(requireNonNull(later.version()), requireNonNull(held.version()))
                  ? held
                  : later);
    }
    return List.copyOf(newest.values());
  }

  /** A coerced version is a Long or a BigInteger. */
  static boolean isBefore(Object a, Object b) {
    return (a instanceof Long x && b instanceof Long y)
        ? x < y
        : Numbers.toDecimal(a).compareTo(Numbers.toDecimal(b)) < 0;
  }

  static Insert of(List<TableChange> changes) {
    BitSet columns = new BitSet();
    BitSet partial = new BitSet();
    Table table = changes.get(0).target().table();
    for (TableChange change : changes) {
      columns.or(change.shape().written());
    }
    BitSet lacking = new BitSet();
    for (TableChange change : changes) {
      // Nobody reads the other columns of a delete, so it needs no defaults.
      if (change.kind() != StatementBatch.Kind.DELETE) {
        lacking.or(columns);
        lacking.andNot(change.shape().written());
        partial.or(lacking);
      }
    }
    return new Insert(
        table,
        columns,
        partial,
        new LazyRows(changes.size(), index -> row(changes.get(index), partial)));
  }

  private static @Nullable Object[] row(TableChange change, BitSet partial) {
    @Nullable Object[] row = change.row();
    for (int i = partial.nextSetBit(0); i >= 0; i = partial.nextSetBit(i + 1)) {
      if (change.kind() != StatementBatch.Kind.DELETE && !change.shape().written().get(i)) {
        row[i] = Insert.DEFAULT;
      }
    }
    return row;
  }
}
