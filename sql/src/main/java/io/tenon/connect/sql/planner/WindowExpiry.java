package io.tenon.connect.sql.planner;

import io.tenon.connect.sql.logical.RowField;
import io.tenon.connect.sql.logical.WindowSpec;
import io.tenon.connect.sql.tree.Expression;
import io.tenon.connect.sql.tree.InputReference;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Says that a table's rows belong to windows, and so stop changing. A later join or aggregate can
 * then drop its state for them.
 *
 * @param lifetimeMs a row is final once the watermark has passed its time by this much
 * @param spreadMs how far apart the times of the rows of one window can be
 * @param bounds the indexes of the columns whose value tells the window
 */
record WindowExpiry(long lifetimeMs, long spreadMs, Set<Integer> bounds) {
  /** Returns the expiry of an aggregate's groups, or null if a group spans windows. */
  static @Nullable WindowExpiry ofGroups(
      @Nullable WindowSpec window, @Nullable WindowExpiry input, List<Expression> keys) {
    if (window != null) {
      // Sessions that start together may end far apart, so only the end tells when one is over.
      return window.isSession()
          ? new WindowExpiry(window.retentionMs(), 0, Set.of(RowField.WINDOWEND))
          : new WindowExpiry(
              window.retentionMs(),
              window.sizeMs(),
              Set.of(RowField.WINDOWSTART, RowField.WINDOWEND));
    } else if (input == null || keys.stream().noneMatch(input::isBound)) {
      return null;
    }
    return new WindowExpiry(
        input.lifetimeMs + input.spreadMs, input.spreadMs, input.boundsAmong(keys));
  }

  boolean isBound(Expression expression) {
    return expression instanceof InputReference column && bounds.contains(column.index());
  }

  /** Returns the expiry of the rows that a select list makes, which keep their metadata. */
  WindowExpiry after(List<Expression> items) {
    return withColumns(boundsAmong(items));
  }

  /** Returns the expiry after the columns at these indexes have been put in this order. */
  WindowExpiry reordered(List<Integer> order) {
    return withColumns(
        bounds.stream()
            .filter(order::contains)
            .map(index -> RowField.FIRST_COLUMN + order.indexOf(index))
            .collect(Collectors.toSet()));
  }

  private WindowExpiry withColumns(Set<Integer> columns) {
    Set<Integer> kept = new HashSet<>(columns);
    bounds.stream().filter(RowField::isWindowBound).forEach(kept::add);
    return new WindowExpiry(lifetimeMs, spreadMs, kept);
  }

  private Set<Integer> boundsAmong(List<Expression> columns) {
    return IntStream.range(0, columns.size())
        .filter(i -> isBound(columns.get(i)))
        .mapToObj(i -> RowField.FIRST_COLUMN + i)
        .collect(Collectors.toSet());
  }
}
