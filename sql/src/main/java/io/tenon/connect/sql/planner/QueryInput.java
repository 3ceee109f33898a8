package io.tenon.connect.sql.planner;

import io.tenon.connect.sql.logical.RowField;
import io.tenon.connect.sql.script.FromItem;
import io.tenon.connect.sql.tree.AllColumns;
import io.tenon.connect.sql.tree.Expression;
import io.tenon.connect.sql.tree.Identifier;
import io.tenon.connect.sql.tree.InputReference;
import io.tenon.connect.sql.tree.NodeLocation;
import io.tenon.connect.sql.tree.SelectItem;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What FROM and its joins give to the rest of a query.
 *
 * @param spellings for each column of a join's key, the ways in which a query may select it
 * @param ownColumns the columns that a join adds, and that a query may name
 */
record QueryInput(
    PlannedRelation rows,
    List<FromSource> sources,
    List<KeySpellings> spellings,
    Set<Integer> ownColumns) {
  /**
   * The expressions that equal one column of a join's key.
   *
   * @param always those that equal it in every row, the preferred one first
   * @param unlessPadded those of a side that an outer join may fill with nulls
   */
  record KeySpellings(List<Expression> always, List<Expression> unlessPadded) {}

  static QueryInput of(FromItem item, PlannedRelation rows) {
    return new QueryInput(rows, List.of(FromSource.of(item, rows)), List.of(), Set.of());
  }

  /** The argument says whether the names are those after a WINDOW clause. */
  NameResolver resolver(boolean hasWindow) {
    Set<Integer> own = new HashSet<>(ownColumns);
    if (hasWindow || rows.window() != null) {
      own.addAll(List.of(RowField.WINDOWSTART, RowField.WINDOWEND));
    }
    return new NameResolver(rows.node().fields(), sources, own);
  }

  /** Expands a star. Over a join, each column is named after its relation too. */
  List<SelectItem> star(AllColumns star) {
    NodeLocation location = star.location();
    NameResolver resolver = resolver(false);
    Identifier qualifier = star.qualifier();
    List<SelectItem> items = new ArrayList<>();
    for (int i = 0; qualifier == null && i < spellings.size(); i++) {
      InputReference key = resolver.column(rows.keys().get(i), location);
      if (spellings.get(i).always().get(0).equals(key) && sourceOf(key) == null) {
        items.add(new SelectItem(location, key, null));
      }
    }
    for (FromSource source : qualifier == null ? sources : List.of(resolver.source(qualifier))) {
      for (int index : source.star()) {
        Identifier alias =
            sources.size() == 1
                ? null
                : new Identifier(location, source.prefixed(source.fields().get(index)), true);
        items.add(
            new SelectItem(location, resolver.column(source.offset() + index, location), alias));
      }
    }
    return items;
  }

  /**
   * Returns each column of the input's key as the items spell it. As in ksqlDB, a result whose key
   * is selected from the padded side of an outer join still gets the join's key there.
   */
  List<Expression> selectedKeys(SelectList items, List<Expression> keys, boolean isWritten) {
    List<Expression> selected = new ArrayList<>(keys);
    for (int i = 0; i < spellings.size(); i++) {
      Optional<Expression> always =
          spellings.get(i).always().stream().filter(items.expressions()::contains).findFirst();
      Optional<Expression> padded =
          spellings.get(i).unlessPadded().stream()
              .filter(items.expressions()::contains)
              .findFirst();
      if (always.isPresent()) {
        selected.set(i, always.get());
      } else if (padded.isPresent() && isWritten) {
        items.replace(items.indexOfKey(padded.get()), keys.get(i));
      }
    }
    return selected;
  }

  /** Returns how a query should select a column of the key. */
  String describeKey(InputReference key) {
    Expression preferred =
        spellings.isEmpty() ? key : spellings.get(rows.keys().indexOf(key.index())).always().get(0);
    if (!(preferred instanceof InputReference column)) {
      return preferred.location().text();
    }
    FromSource source = sourceOf(column);
    return source == null || sources.size() == 1
        ? column.name()
        : source.name() + "." + source.fields().get(column.index() - source.offset()).name();
  }

  /** Returns null for a column that a join has added. */
  private @Nullable FromSource sourceOf(InputReference column) {
    return sources.stream()
        .filter(
            source ->
                column.index() >= source.offset()
                    && column.index() < source.offset() + source.fields().size())
        .findAny()
        .orElse(null);
  }
}
