package io.tenon.connect.sql.planner;

import io.tenon.connect.sql.logical.RowField;
import io.tenon.connect.sql.logical.WindowSpec;
import io.tenon.connect.sql.tree.Expression;
import io.tenon.connect.sql.tree.InputReference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Says that a table's rows belong to windows, and so stop changing. A later join or aggregate can
 * then drop its state for them.
 *
 * @param lifetimeMs a row is final once the watermark has passed its time by this much
 * @param spreadMs how far apart the times of the rows of one window can be. It is 0 for sessions
 * @param bounds for the index of each column that holds a bound of the window, {@link
 *     RowField#WINDOWSTART} or {@link RowField#WINDOWEND}
 */
record WindowExpiry(long lifetimeMs, long spreadMs, Map<Integer, Integer> bounds) {
  private static final Map<Integer, Integer> OWN_BOUNDS =
      Map.of(RowField.WINDOWSTART, RowField.WINDOWSTART, RowField.WINDOWEND, RowField.WINDOWEND);

  /** Returns the expiry of an aggregate's groups, or null if a group spans windows. */
  static @Nullable WindowExpiry ofGroups(
      @Nullable WindowSpec window, @Nullable WindowExpiry input, List<Expression> keys) {
    if (window != null) {
      return new WindowExpiry(window.retentionMs(), window.key().sizeMs(), OWN_BOUNDS);
    } else if (input == null || keys.stream().noneMatch(input::tellsWindow)) {
      return null;
    }
    return new WindowExpiry(
        input.lifetimeMs + input.spreadMs, input.spreadMs, input.boundsAmong(indexesOf(keys)));
  }

  /** Sessions that start together may end far apart, so only its end tells when one is over. */
  boolean tellsWindow(Expression expression) {
    Integer bound = expression instanceof InputReference column ? bounds.get(column.index()) : null;
    return bound != null && (spreadMs > 0 || bound == RowField.WINDOWEND);
  }

  /** Returns the expiry of the rows that a select list makes, which keep their metadata. */
  WindowExpiry after(List<Expression> items) {
    return reordered(indexesOf(items));
  }

  /** Returns the expiry of rows whose columns are those at these indexes. */
  WindowExpiry reordered(List<Integer> order) {
    Map<Integer, Integer> kept = boundsAmong(order);
    bounds.keySet().stream()
        .filter(RowField::isWindowBound)
        .forEach(index -> kept.put(index, index));
    return new WindowExpiry(lifetimeMs, spreadMs, kept);
  }

  /** Returns the expiry of a join within windows, whose left side has this expiry. */
  WindowExpiry joinedTo(WindowExpiry right) {
    Map<Integer, Integer> joined = reordered(List.of()).bounds;
    bounds.forEach((index, bound) -> joined.put(RowField.FIRST_COLUMN + index, bound));
    long spread = spreadMs + right.spreadMs;
    return new WindowExpiry(Math.max(lifetimeMs, right.lifetimeMs) + spread, spread, joined);
  }

  private Map<Integer, Integer> boundsAmong(List<Integer> order) {
    Map<Integer, Integer> found = new HashMap<>();
    for (int i = 0; i < order.size(); i++) {
      Integer bound = bounds.get(order.get(i));
      if (bound != null) {
        found.put(RowField.FIRST_COLUMN + i, bound);
      }
    }
    return found;
  }

  private static List<Integer> indexesOf(List<Expression> items) {
    return items.stream()
        .map(item -> item instanceof InputReference column ? column.index() : -1)
        .toList();
  }
}
