package io.tenon.connect.core.sink.foreignkey;

import io.tenon.connect.core.sink.foreignkey.TableTies.KeyEnd;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.table.RowShape;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets a change stand in for earlier changes of its row that cannot be written. The row ends as if
 * they had been, with one exception: a row that children keep from being deleted is updated by the
 * change that creates it again, and so keeps the columns that this change does not mention.
 */
final class Replacement {
  private Replacement() {}

  /** The earlier change lacks the parents of the foreign keys in {@code missing}. */
  static boolean isPossible(WaitingChange earlier, List<KeyEnd> missing, WaitingChange later) {
    if (!Objects.equals(later.row(), earlier.row())
        || !hasVersionOfAtLeast(later.change(), earlier.change())
        || (later.isOrderedKeyChange() && later.deletes())) {
      return false;
    } else if (later.deletes()) {
      return !(later.change().deletesEqualRow() && earlier.deletes());
    }
    BitSet written = later.change().shape().written();
    return later.change().kind() == StatementBatch.Kind.UPSERT
        && later.change().target().mergeSpec().functions().isEmpty()
        && (earlier.deletes()
            || (earlier.change().target().upserts() && !earlier.isOrderedKeyChange()))
        && missing.stream().flatMapToInt(end -> IntStream.of(end.columns())).allMatch(written::get);
  }

  /**
   * An earlier write that has columns of its own is still made, but with the later change's values
   * in the others.
   */
  static List<TableChange> changes(List<WaitingChange> earlier, WaitingChange later) {
    if (later.change().deletesEqualRow()) {
      // The delete cancels one insert. If it were written, it would remove another equal row.
      return earlier.stream().skip(1).map(WaitingChange::change).toList();
    }
    List<TableChange> changes = new ArrayList<>();
    BitSet overwritten = later.change().shape().written();
    for (WaitingChange each : earlier) {
      if (each.deletes() && each.keyChange() != null) {
        changes.add(withoutEffect(each));
      }
    }
    int recorded = changes.size();
    for (WaitingChange each : later.deletes() ? List.<WaitingChange>of() : earlier) {
      RowShape shape = each.change().shape();
      if (each.deletes()) {
        changes.subList(recorded, changes.size()).clear();
      } else if (Stream.of(shape.written(), shape.nulled())
          .flatMapToInt(BitSet::stream)
          .anyMatch(column -> !overwritten.get(column))) {
        @Nullable Object[] row = each.change().row();
        @Nullable Object[] newer = later.change().row();
        overwritten.stream()
            .filter(shape.written()::get)
            .forEach(column -> row[column] = newer[column]);
        changes.add(each.rewritten(each.change().kind(), shape, row));
      }
    }
    changes.add(later.change());
    return changes;
  }

  /**
   * The delete of a changed key must still be recorded, with its row's large values, for its
   * create.
   */
  static TableChange withoutEffect(WaitingChange delete) {
    BitSet key = new BitSet();
    delete.change().target().key().forEach(key::set);
    RowShape shape = new RowShape(key, new BitSet(), new BitSet(), new BitSet());
    return delete.rewritten(StatementBatch.Kind.UPDATE, shape, delete.change().row());
  }

  private static boolean hasVersionOfAtLeast(TableChange later, TableChange earlier) {
    return later.version() == null
        || earlier.version() == null
        || later
                .target()
                .table()
                .columns()
                .get(later.target().mergeSpec().version())
                .compare(later.version(), earlier.version())
                .orElse(-1)
            >= 0;
  }
}
