package io.tenon.connect.transforms.upsert;

import io.tenon.connect.core.cdc.LogPosition;
import io.tenon.connect.core.cdc.Operation;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.Rows;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Reads Maxwell's JSON, which has one row in {@code data}, and an update's former values of the
 * changed columns in {@code old}.
 */
final class MaxwellEvents {
  private static final String KEY_PREFIX = "pk.";

  private MaxwellEvents() {}

  static boolean recognises(Object value) {
    return Rows.get(value, "type") instanceof String && Rows.get(value, "database") != null;
  }

  static ChangeEvent read(Object value, @Nullable Object key) {
    String type = String.valueOf(Rows.get(value, "type")).toLowerCase(Locale.ROOT);
    Operation operation =
        switch (type) {
          case "insert" -> Operation.CREATE;
          case "update" -> Operation.UPDATE;
          case "delete" -> Operation.DELETE;
          case "bootstrap-insert" -> Operation.READ;
          case "table-drop", "database-drop" -> Operation.TRUNCATE;
          case "bootstrap-start",
              "bootstrap-complete",
              "table-create",
              "table-alter",
              "database-create",
              "database-alter",
              "heartbeat" ->
              Operation.MESSAGE;
          default ->
              throw new BadRecordException("Maxwell has no event of the type " + Names.quote(type));
        };
    if (!operation.isRowChange()) {
      return ChangeEvent.rowless(operation, type);
    }
    List<String> named = ChangeEvent.names(Rows.get(value, "primary_key_columns"));
    return new ChangeEvent(
        operation,
        type,
        List.of(
            ChangeEvent.change(
                operation,
                ChangeEvent.requireRow(Rows.get(value, "data"), type),
                Rows.get(value, "old"))),
        named.isEmpty() ? columnsOf(key) : named,
        value,
        position(Rows.get(value, "position")),
        false);
  }

  /**
   * Returns the primary key's columns from a record's key, which is {@code {"pk.id": 1, ...}} or
   * {@code [database, table, [{"id": 1}]]}.
   */
  private static List<String> columnsOf(@Nullable Object key) {
    if (key instanceof List<?> parts
        && parts.size() == 3
        && parts.get(2) instanceof List<?> columns) {
      return columns.stream().flatMap(column -> Rows.names(column).stream()).toList();
    }
    return Rows.names(key).stream()
        .filter(name -> name.startsWith(KEY_PREFIX))
        .map(name -> name.substring(KEY_PREFIX.length()))
        .toList();
  }

  /** Parses a binlog position such as {@code master.000006:800911}. */
  private static @Nullable Number position(@Nullable Object position) {
    return position instanceof String text && text.matches(".*:\\d{1,10}")
        ? LogPosition.inBinlog(
            text.substring(0, text.lastIndexOf(':')),
            Long.parseLong(text.substring(text.lastIndexOf(':') + 1)))
        : null;
  }
}
