package io.tenon.connect.core.sink.foreignkey;

import io.tenon.connect.core.cdc.KeyChange;
import io.tenon.connect.core.sink.foreignkey.TableTies.KeyEnd;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.table.RowShape;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.value.Keys;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A change of a held record, with the rows that it concerns.
 *
 * @param row null if the change has no key. Where the source has none, equal rows count as one
 * @param parents for each of the table's own foreign keys, the identity of the parent that the
 *     change refers to, or null
 */
@SuppressWarnings("ArrayRecordComponent") // Changes are never compared.
record WaitingChange(
    TableChange change, TableTies ties, @Nullable RowId row, @Nullable Object[] parents) {
  private static final Object[] NO_PARENTS = {};

  /** The row of a table that has this key. */
  record RowId(String table, Object key) {}

  static WaitingChange of(TableChange change, TableTies ties) {
    if (change.truncates()) {
      return new WaitingChange(change, ties, null, NO_PARENTS);
    }
    boolean refers = change.kind() != StatementBatch.Kind.DELETE && !ties.toParents.isEmpty();
    Object key = change.key();
    @Nullable Object[] parents = NO_PARENTS;
    if (refers || key == null) {
      @Nullable Object[] values = change.row();
      parents = new Object[refers ? ties.toParents.size() : 0];
      for (int i = 0; i < parents.length; i++) {
        parents[i] = ties.toParents.get(i).identityIn(values, change.shape());
      }
      if (key == null && change.record().keyless() != null) {
        key = Keys.identity(values, IntStream.range(0, values.length).toArray());
      }
      key = key == null ? primaryKeyIn(values, ties.table) : key;
    }
    return new WaitingChange(
        change, ties, key == null ? null : new RowId(ties.table.name(), key), parents);
  }

  /**
   * If the change is the delete or the create of a changed key, this stands for the row under both
   * its keys. That keeps the create behind the delete.
   */
  @Nullable RowId keyChange() {
    KeyChange half = change.record().keyChange();
    return half == null ? null : new RowId("", half.id());
  }

  /**
   * Whether the change is a half of a change of key that amounts to more than a delete and an
   * insert. That is so if children follow the row, or if the new row takes over large or unique
   * values from the old one.
   */
  boolean isOrderedKeyChange() {
    return change.record().keyChange() != null
        && (!ties.fromChildren.isEmpty()
            || ties.hasUniqueValues
            || change.needsEarlierRow()
            || (change.record().savesValues() && ties.mayHaveLargeValues));
  }

  boolean truncates() {
    return change.truncates();
  }

  /** Whether the change is a delete or a truncate. */
  boolean deletes() {
    return change.kind().removesRows();
  }

  /**
   * The identity by which children refer to the change's row, or null if the change does not give
   * it.
   */
  @Nullable Object asParent(KeyEnd fromChild) {
    List<Integer> key = change.target().key();
    boolean byKey =
        change.key() != null
            && key.size() == 1
            && fromChild.columns().length == 1
            && fromChild.columns()[0] == key.get(0);
    return byKey ? change.key() : fromChild.identityIn(change.row(), change.shape());
  }

  /** A foreign key by which children can refer to the change's row. */
  Optional<KeyEnd> referredBy() {
    return ties.fromChildren.stream().filter(end -> asParent(end) != null).findFirst();
  }

  /** The same change with another kind, shape and values. */
  TableChange rewritten(StatementBatch.Kind kind, RowShape shape, @Nullable Object[] values) {
    return new TableChange(
        change.assembler(), change.record(), kind, shape, change.key(), change.version(), values);
  }

  /** An insert has no key of its own, but a later tombstone must still not pass it. */
  private static @Nullable Object primaryKeyIn(@Nullable Object[] values, Table table) {
    int[] columns = table.primaryKey().stream().mapToInt(Integer::intValue).toArray();
    return columns.length == 0 || IntStream.of(columns).anyMatch(column -> values[column] == null)
        ? null
        : Keys.identity(values, columns);
  }
}
