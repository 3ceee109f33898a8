package io.tenon.connect.core.cdc;

import io.tenon.connect.core.changelog.ChainContext;
import io.tenon.connect.core.changelog.Destination;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Rows;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One change event that a step gives, apart from its source, its key and its topic. */
public record RowChange(
    Operation operation, @Nullable Object before, @Nullable Object after, BeforeImage image) {

  /**
   * What an event becomes in a step whose results take the former row's place, under its key.
   *
   * @param image {@link BeforeImage#ABSENT} if the step's filter leaves the former row out
   * @param rows none in a delete, and if the filter leaves the new row out
   */
  public static List<RowChange> replacing(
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
    // The delete must not carry the values of a row that the filter has always kept out.
    return List.of(
        new RowChange(Operation.DELETE, image == BeforeImage.ABSENT ? null : before, null, image));
  }

  /**
   * Whether a step that gives several rows for a row is to retract the former ones. Throws {@link
   * BadRecordException} if a table needs that, and the former row is not known.
   *
   * @param step as a message names it
   */
  public static boolean canFanOut(Operation operation, BeforeImage image, String step) {
    ChainContext chain = ChainContext.current();
    if (image == BeforeImage.PARTIAL
        && (chain.destination().appliesChangelog() || chain.isUpsertStream())) {
      throw BeforeImage.missing(operation, step, "");
    }
    return image != BeforeImage.PARTIAL && chain.destination() != Destination.SKIPS_DELETES;
  }

  /**
   * What an event becomes in a step that gives several rows for a row. No row has a key of its own
   * yet, so all the former rows that are gone are retracted first, and then the new ones created.
   */
  public static List<RowChange> fanningOut(
      Operation operation, List<Object> formerRows, List<Object> rows) {
    if (formerRows.isEmpty() && rows.isEmpty()) {
      return replacing(operation, BeforeImage.ABSENT, null, List.of());
    }
    Set<Object> kept = new HashSet<>(formerRows);
    kept.retainAll(formerRows.isEmpty() ? Set.of() : new HashSet<>(rows));
    List<RowChange> changes = new ArrayList<>();
    for (Object former : formerRows) {
      if (!kept.contains(former)) {
        changes.add(retraction(former));
      }
    }
    for (Object row : rows) {
      changes.add(
          !kept.isEmpty() && kept.contains(row)
              ? new RowChange(Operation.UPDATE, row, row, BeforeImage.WHOLE)
              : creation(operation, row));
    }
    return changes;
  }

  /** Whether this is the very change that an envelope holds. */
  @SuppressWarnings("ReferenceEquality") // Comparing rows would cost more than copying the event.
  public boolean isSameAs(Object envelope) {
    return operation == Operation.of(envelope)
        && before == Rows.get(envelope, Envelope.BEFORE)
        && after == Rows.get(envelope, Envelope.AFTER);
  }

  public static RowChange retraction(Object formerRow) {
    return new RowChange(Operation.DELETE, formerRow, null, BeforeImage.WHOLE);
  }

  /** A row with no former one under its key, which an event of this operation has brought. */
  public static RowChange creation(Operation operation, Object row) {
    return new RowChange(
        operation == Operation.READ ? operation : Operation.CREATE, null, row, BeforeImage.ABSENT);
  }
}
