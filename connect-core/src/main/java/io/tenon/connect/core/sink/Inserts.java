package io.tenon.connect.core.sink;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.table.Insert;
import io.tenon.connect.core.table.Step;
import io.tenon.connect.core.table.Table;
import java.util.AbstractList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes one insert of changes to one table. */
final class Inserts {
  private Inserts() {}

  /** Of each key's changes, the one that the table would keep: the last of the highest version. */
  static List<Change> merged(List<Change> changes) {
    if (changes.get(0).version() == null) {
      return changes;
    }
    Map<Object, Change> newest = new LinkedHashMap<>(2 * changes.size());
    for (Change change : changes) {
      newest.merge(
          requireNonNull(change.key()),
          change,
          (held, later) ->
              RowVersions.isBefore(requireNonNull(later.version()), requireNonNull(held.version()))
                  ? held
                  : later);
    }
    return List.copyOf(newest.values());
  }

  static Insert of(List<Change> changes) {
    BitSet columns = new BitSet();
    BitSet partial = new BitSet();
    Table table = changes.get(0).target().table();
    for (Change change : changes) {
      columns.or(change.shape().written());
    }
    BitSet lacking = new BitSet();
    for (Change change : changes) {
      // Nobody reads the other columns of a delete, so it needs no defaults.
      if (change.kind() != Step.Kind.DELETE) {
        lacking.or(columns);
        lacking.andNot(change.shape().written());
        partial.or(lacking);
      }
    }
    return new Insert(
        table,
        columns,
        partial,
        new AbstractList<>() {
          @Override
          public @Nullable Object[] get(int index) {
            return row(changes.get(index), partial);
          }

          @Override
          public int size() {
            return changes.size();
          }
        });
  }

  private static @Nullable Object[] row(Change change, BitSet partial) {
    @Nullable Object[] row = change.row();
    for (int i = partial.nextSetBit(0); i >= 0; i = partial.nextSetBit(i + 1)) {
      if (change.kind() != Step.Kind.DELETE && !change.shape().written().get(i)) {
        row[i] = Insert.DEFAULT;
      }
    }
    return row;
  }
}
