package io.tenon.connect.transforms.upsert;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.cdc.Operation;
import io.tenon.connect.core.cdc.RowChange;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Rows;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What all three formats say.
 *
 * @param type the format's own word for it
 * @param origin the row that names the database and the table
 * @param primaryKey empty if the event does not name it
 */
record ChangeEvent(
    Operation operation,
    String type,
    List<RowChange> changes,
    List<String> primaryKey,
    @Nullable Object origin,
    @Nullable Number position,
    boolean fromDebezium) {

  static ChangeEvent rowless(Operation operation, String type) {
    return new ChangeEvent(operation, type, List.of(), List.of(), null, null, false);
  }

  /**
   * Returns the change of one row of a Maxwell or Canal event.
   *
   * @param row the new row, or in a delete the deleted row
   * @param old in an update, the former values of at least the columns that changed
   */
  static RowChange change(Operation operation, Object row, @Nullable Object old) {
    if (operation == Operation.DELETE) {
      return RowChange.retraction(row);
    } else if (operation.createsRow()) {
      return RowChange.creation(operation, row);
    }
    return old == null
        ? new RowChange(operation, null, row, BeforeImage.PARTIAL)
        : new RowChange(operation, BeforeRows.of(row, old), row, BeforeImage.WHOLE);
  }

  /** The names in a list, or none if it is not one. */
  static List<String> names(@Nullable Object list) {
    return list instanceof List<?> names ? names.stream().map(String::valueOf).toList() : List.of();
  }

  static Object requireRow(@Nullable Object row, String type) {
    if (row == null || !Rows.isRow(row)) {
      throw new BadRecordException(
          "the "
              + type
              + " event has no row in \"data\"; the source must log rows, with binlog_format=ROW,"
              + " and not encrypt them");
    }
    return row;
  }
}
