package io.tenon.connect.core.sink.foreignkey;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.table.ForeignKeyCatalog;
import io.tenon.connect.core.table.ForeignKeyConstraint;
import io.tenon.connect.core.table.RowShape;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableChangedException;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.Keys;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The foreign keys of one description of a table, with their columns found in that table. */
final class TableTies {
  final Table table;

  /** The table's own foreign keys. */
  final List<KeyEnd> toParents = new ArrayList<>();

  /** The foreign keys that refer to the table. */
  final List<KeyEnd> fromChildren = new ArrayList<>();

  /**
   * The number of the table's ancestors. A parent has fewer than its child, unless they form a
   * cycle.
   */
  final int depth;

  /** The same, by the keys that are not deferred. */
  final int immediateDepth;

  /**
   * Whether deleting one of its rows, or changing its key, can delete or change rows that refer to
   * it.
   */
  final boolean cascadesToChildren;

  final boolean cascadesFromParent;

  /** Whether a parent's change of key can change the primary key of its rows. */
  final boolean keyFollowsParent;

  /** Whether rows with different primary keys can collide in another unique key. */
  final boolean hasUniqueValues;

  /** Whether a column outside the primary key is of another type than a number. */
  final boolean mayHaveLargeValues;

  /**
   * This table's end of a foreign key.
   *
   * @param cyclic whether the child is also an ancestor of the parent, or the same table
   */
  @SuppressWarnings("ArrayRecordComponent") // Only the foreign keys are compared.
  record KeyEnd(ForeignKeyConstraint key, int[] columns, boolean cyclic) {
    Object[] valuesIn(@Nullable Object[] row) {
      return TableTies.valuesIn(row, columns);
    }

    /** Returns null if the change does not write all the columns, or writes a null to one. */
    @Nullable Object identityIn(@Nullable Object[] row, RowShape shape) {
      for (int column : columns) {
        if (row[column] == null || !shape.written().get(column)) {
          return null;
        }
      }
      return Keys.identity(row, columns);
    }
  }

  /** The keys are those of {@link ForeignKeyCatalog#around}. */
  TableTies(Table table, List<ForeignKeyConstraint> keys) {
    this.table = table;
    Set<String> ancestors = ancestorsOf(table.name(), keys);
    for (ForeignKeyConstraint key : keys) {
      if (key.child().equals(table.name())) {
        boolean cyclic = ancestorsOf(key.parent(), keys).contains(table.name());
        toParents.add(new KeyEnd(key, positionsOf(key.childColumns()), cyclic));
      }
      if (key.parent().equals(table.name())) {
        fromChildren.add(
            new KeyEnd(key, positionsOf(key.parentColumns()), ancestors.contains(key.child())));
      }
    }
    depth = ancestors.size();
    immediateDepth =
        ancestorsOf(table.name(), keys.stream().filter(key -> !key.deferred()).toList()).size();
    keyFollowsParent =
        toParents.stream()
            .anyMatch(
                end ->
                    end.key.cascadesUpdates()
                        && IntStream.of(end.columns).anyMatch(table.primaryKey()::contains));
    hasUniqueValues =
        table.uniqueKeys().stream().anyMatch(unique -> !unique.containsAll(table.primaryKey()));
    mayHaveLargeValues =
        IntStream.range(0, table.columns().size())
            .filter(column -> !table.primaryKey().contains(column))
            .mapToObj(column -> table.columns().get(column).category())
            .anyMatch(
                category ->
                    category == Column.Category.ORDERED || category == Column.Category.OTHER);
    cascadesToChildren = fromChildren.stream().anyMatch(end -> end.key.cascades());
    cascadesFromParent = toParents.stream().anyMatch(end -> end.key.cascades());
  }

  /** The row's values in these columns, none of which may be null. */
  static Object[] valuesIn(@Nullable Object[] row, int[] columns) {
    return IntStream.of(columns).mapToObj(column -> requireNonNull(row[column])).toArray();
  }

  IntStream nullableColumns(KeyEnd end) {
    return IntStream.of(end.columns).filter(column -> table.columns().get(column).nullable());
  }

  private int[] positionsOf(List<String> columns) {
    int[] positions =
        columns.stream()
            .mapToInt(
                name -> Names.indexOf(name, table.columnNames(), MisconfigurationException::new))
            .toArray();
    if (IntStream.of(positions).anyMatch(position -> position < 0)) {
      throw new TableChangedException(table);
    }
    return positions;
  }

  /** The table itself counts as one of its ancestors. */
  private static Set<String> ancestorsOf(String table, List<ForeignKeyConstraint> keys) {
    Set<String> found = new HashSet<>(Set.of(table));
    int before = 0;
    while (found.size() > before) {
      before = found.size();
      for (ForeignKeyConstraint key : keys) {
        if (found.contains(key.child())) {
          found.add(key.parent());
        }
      }
    }
    return found;
  }
}
