package io.tenon.connect.transforms.upsert;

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
    @Nullable Number position) {
  enum Operation {
    CREATE("c"),
    UPDATE("u"),
    READ("r"),
    DELETE("d"),
    /** Every row goes, and none is named. */
    TRUNCATE("t"),
    /** No row changes, as with a new column. */
    NOTICE("m");

    final String letter;

    Operation(String letter) {
      this.letter = letter;
    }

    boolean hasRows() {
      return this != TRUNCATE && this != NOTICE;
    }
  }

  /**
   * One row of an event.
   *
   * @param row as it is now, or as it was when it was deleted
   * @param old in an update, its former values: at least those that changed
   */
  record RowChange(Object row, @Nullable Object old) {}

  static ChangeEvent rowless(Operation operation, String type) {
    return new ChangeEvent(operation, type, List.of(), List.of(), null, null);
  }

  /** Debezium's word for an event is the letter of its operation. */
  boolean isDebeziums() {
    return type.equals(operation.letter);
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
