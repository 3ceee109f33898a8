package io.tenon.connect.transforms.upsert;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.cdc.Operation;
import io.tenon.connect.core.cdc.RowChange;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Rows;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A change event of Debezium, Maxwell or Canal, in a common form.
 *
 * @param type the format's own name for the operation, for messages
 * @param changes one for each row. Only Canal sends several rows in an event
 * @param primaryKey empty if the event does not name the key's columns
 * @param origin the object whose fields name the database and the table
 * @param position null if the event has no position in the log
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

  /** Returns the items of a list as names, or no names if the value is not a list. */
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
