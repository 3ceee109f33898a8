package io.tenon.connect.core.sink.mapping;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.store.LazyRows;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.table.RowShape;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one record asks of its table. A change holds no values. The record is assembled once to
 * check it, and again when its row is sent, so that a batch's rows are never all on the heap at
 * once.
 *
 * @param key null if the sink only inserts, and for a truncate
 * @param version null if the record has none
 * @param fixedRow the row, if it aggregates several records or is the former row of an update
 */
@SuppressWarnings("ArrayRecordComponent") // Changes are never compared.
public record TableChange(
    RowAssembler assembler,
    BufferedRecord record,
    StatementBatch.Kind kind,
    RowShape shape,
    @Nullable Object key,
    @Nullable Object version,
    @Nullable Object @Nullable [] fixedRow) {
  static TableChange truncate(
      RowAssembler assembler, BufferedRecord record, @Nullable Object[] row, boolean versioned) {
    BitSet written = new BitSet();
    Object version = null;
    if (versioned) {
      int column = assembler.target().versionColumn().index();
      written.set(column);
      version = row[column];
    }
    RowShape shape = new RowShape(written, new BitSet(), new BitSet(), new BitSet());
    return new TableChange(
        assembler, record, StatementBatch.Kind.TRUNCATE, shape, null, version, row);
  }

  public boolean truncates() {
    return kind == StatementBatch.Kind.TRUNCATE;
  }

  public TargetTable target() {
    return assembler.target();
  }

  public @Nullable Object[] row() {
    return fixedRow == null ? assembler.row(record) : fixedRow.clone();
  }

  /** Whether the change is a delete from a table whose source has no key. */
  public boolean deletesEqualRow() {
    return kind == StatementBatch.Kind.DELETE && target().hasNoKey();
  }

  /** Whether the change is such a delete that compares no column. */
  public boolean deletesAllRows() {
    return deletesEqualRow() && shape.written().isEmpty();
  }

  /** Whether the change is a write that leaves a value out as unchanged. */
  public boolean needsEarlierRow() {
    return kind != StatementBatch.Kind.DELETE && !shape.unchanged().isEmpty();
  }

  /** The same write, with the values that it left out. */
  public TableChange completedBy(@Nullable Object[] earlier) {
    @Nullable Object[] row = row();
    shape.unchanged().stream().forEach(column -> row[column] = earlier[column]);
    return new TableChange(assembler, record, kind, shape.completed(), key, version, row);
  }

  /**
   * A row with the key of the other half, if the record is a half of a change of key that gives it.
   */
  public @Nullable Object @Nullable [] otherKey() {
    return assembler.otherKey(record);
  }

  /** The same write, to be skipped if its key has no row. */
  TableChange ifRowExists() {
    return new TableChange(
        assembler, record, StatementBatch.Kind.UPDATE, shape, key, version, fixedRow);
  }

  TableChange withRow(@Nullable Object[] row) {
    return new TableChange(assembler, record, kind, shape, key, version, row);
  }

  /** The batch for changes of one table, kind and shape. */
  public static StatementBatch toBatch(List<TableChange> alike, StatementBatch.Order order) {
    return toBatch(alike, alike.get(0).shape, order);
  }

  /** The batch for changes of one table and kind, in a shape that serves them all. */
  public static StatementBatch toBatch(
      List<TableChange> alike, RowShape shape, StatementBatch.Order order) {
    TableChange first = alike.get(0);
    RowAssembler assembler = first.assembler;
    Object[] sources =
        alike.stream().map(change -> change.fixedRow == null ? change.record : change).toArray();
    LazyRows rows =
        new LazyRows(
            sources.length,
            index ->
                sources[index] instanceof TableChange fixed
                    ? fixed.row()
                    : assembler.row((BufferedRecord) sources[index]));
    TargetTable target = assembler.target();
    return new StatementBatch(
        target.table(),
        first.kind,
        shape,
        target.key(),
        target.mergeSpec(),
        rows,
        order,
        wholeKeys(alike),
        first.deletesEqualRow() ? new StatementBatch.EqualRowDeletes() : null);
  }

  private static StatementBatch.@Nullable WholeKeys wholeKeys(List<TableChange> changes) {
    if (!(changes.get(0).key instanceof Long)) {
      return null;
    }
    return new StatementBatch.WholeKeys(
        changes.stream().mapToLong(change -> (Long) requireNonNull(change.key)).toArray());
  }
}
