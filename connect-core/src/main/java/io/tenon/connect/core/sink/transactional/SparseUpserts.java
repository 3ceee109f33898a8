package io.tenon.connect.core.sink.transactional;

import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.table.RowShape;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Puts upserts of many shapes into few batches. Records that each mention a few of many fields
 * would otherwise take a statement each. Here a column that a record leaves out is sent as a null
 * that keeps the stored value. Rows then need separate batches only if they differ in their
 * explicit nulls, or in columns that have a default.
 */
final class SparseUpserts {
  private SparseUpserts() {}

  /** The changes must be of one table, and have distinct keys. */
  static List<StatementBatch> batches(Collection<List<TableChange>> byShape) {
    BitSet varying = varyingColumns(byShape.stream().map(alike -> alike.get(0)).toList());
    Map<RowShape, List<TableChange>> groups = new LinkedHashMap<>();
    for (List<TableChange> alike : byShape) {
      for (TableChange change : alike) {
        groups
            .computeIfAbsent(groupingShape(change, varying), first -> new ArrayList<>())
            .add(change);
      }
    }
    return (groups.size() < byShape.size() ? groups.values() : byShape)
        .stream().map(SparseUpserts::toBatch).toList();
  }

  /**
   * The change's shape, with only those varying columns in which a null cannot stand for absence.
   */
  private static RowShape groupingShape(TableChange change, BitSet varying) {
    RowShape shape = change.shape();
    List<Column> columns = change.target().table().columns();
    @Nullable Object[] row = change.row();
    BitSet essential = new BitSet();
    varying.stream()
        .filter(shape.written()::get)
        .filter(column -> row[column] == null || columns.get(column).hasDefault())
        .forEach(essential::set);
    return new RowShape(essential, shape.nulled(), shape.unchanged(), shape.keptIfNull());
  }

  private static StatementBatch toBatch(List<TableChange> group) {
    RowShape first = group.get(0).shape();
    BitSet varying = varyingColumns(group);
    BitSet written = (BitSet) first.written().clone();
    written.or(varying);
    return TableChange.toBatch(
        group,
        new RowShape(written, first.nulled(), first.unchanged(), varying),
        StatementBatch.Order.ANY);
  }

  /** The columns that some of the changes write, but not all. */
  private static BitSet varyingColumns(List<TableChange> changes) {
    BitSet inAny = new BitSet();
    BitSet inAll = (BitSet) changes.get(0).shape().written().clone();
    for (TableChange change : changes) {
      inAny.or(change.shape().written());
      inAll.and(change.shape().written());
    }
    inAny.andNot(inAll);
    return inAny;
  }
}
