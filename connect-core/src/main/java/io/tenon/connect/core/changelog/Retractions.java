package io.tenon.connect.core.changelog;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.cdc.Operation;
import io.tenon.connect.core.cdc.RowChange;
import io.tenon.connect.core.failure.BadRecordException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides which changes a step emits for one change event. The step has already applied itself to
 * the event's former row and new row, and passes in the two results.
 */
public final class Retractions {
  private Retractions() {}

  /**
   * Returns the changes of a step whose new result replaces its former result under the same key.
   * If the step filters the new row out, an update or a snapshot read becomes a delete, and a
   * create becomes nothing.
   *
   * @param image {@link BeforeImage#ABSENT} if the step filters the former row out
   * @param rows the results for the new row. Empty for a delete, or if the row is filtered out
   */
  public static List<RowChange> inPlace(
      Operation operation, BeforeImage image, @Nullable Object before, List<Object> rows) {
    if (rows.size() == 1) {
      return List.of(new RowChange(operation, before, rows.get(0), image));
    } else if (!rows.isEmpty()) {
      return rows.stream().map(row -> new RowChange(operation, before, row, image)).toList();
    } else if (operation == Operation.DELETE) {
      return List.of(new RowChange(operation, before, null, image));
    } else if (operation == Operation.CREATE) {
      return List.of();
    }
    // The delete must not expose the values of a row that never passed the filter.
    return List.of(
        new RowChange(Operation.DELETE, image == BeforeImage.ABSENT ? null : before, null, image));
  }

  /**
   * Returns whether a step that turns one row into several should use {@link #fanOut}. Otherwise it
   * uses {@link #inPlace}, and retracts no former results.
   *
   * @param step the step's name in an error message
   * @throws BadRecordException if the destination needs retractions and the before image is partial
   */
  public static boolean retractsFanOut(Operation operation, BeforeImage image, String step) {
    ChainContext chain = ChainContext.current();
    if (image == BeforeImage.PARTIAL
        && (chain.destination().appliesChangelog() || chain.isUpsertStream())) {
      throw BeforeImage.missing(operation, step, "");
    }
    return image != BeforeImage.PARTIAL && chain.destination() != Destination.SKIPS_DELETES;
  }

  /**
   * Returns the changes of a step that turns one row into several. The results have no keys of
   * their own yet, so they are matched by value. Former results that are gone are retracted first.
   * Then each new result is created, or is updated to itself if it was also a former result.
   */
  public static List<RowChange> fanOut(
      Operation operation, List<Object> formerRows, List<Object> rows) {
    if (formerRows.isEmpty() && rows.isEmpty()) {
      return inPlace(operation, BeforeImage.ABSENT, null, List.of());
    }
    Set<Object> kept = new HashSet<>(formerRows);
    kept.retainAll(formerRows.isEmpty() ? Set.of() : new HashSet<>(rows));
    List<RowChange> changes = new ArrayList<>();
    for (Object former : formerRows) {
      if (!kept.contains(former)) {
        changes.add(RowChange.retraction(former));
      }
    }
    for (Object row : rows) {
      changes.add(
          !kept.isEmpty() && kept.contains(row)
              ? new RowChange(Operation.UPDATE, row, row, BeforeImage.WHOLE)
              : RowChange.creation(operation, row));
    }
    return changes;
  }
}
