package io.tenon.connect.core.sink.evolution;

import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.RecordSchema;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.value.SqlType;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Tells a source column's real default from Debezium's placeholder. Where the source computes a
 * default, as with {@code now()}, Debezium puts the zero of the type in the field's schema.
 */
public final class SourceDefaults {
  private static final Pattern ZERO =
      Pattern.compile(
          "(1970-01-01)?T?(00:00(:00(\\.0+)?)?)?(Z|[+-]00:?(00)?)?|0{8}(-0{4}){3}-0{12}");

  private static final Set<SqlType> WITH_PLACEHOLDERS =
      Set.of(
          SqlType.DATE,
          SqlType.TIME,
          SqlType.TIME_WITH_ZONE,
          SqlType.TIMESTAMP,
          SqlType.TIMESTAMP_WITH_ZONE,
          SqlType.UUID);

  private SourceDefaults() {}

  /** Whether the record has every column of a row of a table that Debezium captures. */
  static boolean isSourceRow(BufferedRecord record, SinkOptions options) {
    return record.isChangeEvent() || options.values().rowsFromDebezium();
  }

  /**
   * The columns of a new table, with only the defaults and constraints that the source has.
   *
   * @param partitions of the record's topic. The others may have rows from before a column was
   *     added, unless a snapshot is sending all rows
   */
  public static List<NewColumn> forNewTable(
      List<NewColumn> columns,
      List<String> key,
      BufferedRecord record,
      SinkOptions options,
      int partitions) {
    boolean sourceRow = isSourceRow(record, options);
    boolean expectsOldRows = options.autoEvolve() && partitions > 1 && !record.isSnapshotRow();
    RowValues row = new RowValues(record, options);
    return columns.stream()
        .map(column -> sourceRow && hasRequiredDefault(column) ? column.required() : column)
        .map(column -> withoutPlaceholder(column, sourceRow))
        .map(
            column ->
                expectsOldRows && !key.contains(column.name()) && isFilledInEveryRow(column)
                    ? awaitingOldRows(column, row)
                    : column)
        .toList();
  }

  /** The column, with a note if rows that are older than this event would need one. */
  static NewColumn awaitingOldRows(NewColumn column, RowValues row) {
    BufferedRecord record = row.record();
    if (OldValueNote.timeOf(record) < 0 || !record.isChangeEvent() || !row.has(column.name())) {
      return column;
    } else if (hidesOldValues(column)) {
      return column.withComment(OldValueNote.before(record, OldValueNote.State.UNKNOWN).text());
    }
    return isAssumed(column, row)
        ? column.withComment(OldValueNote.before(record, OldValueNote.State.TO_BE_ASSUMED).text())
        : column;
  }

  /**
   * Whether the schema gives old rows a zero or a null. Debezium describes a computed default in
   * the same way.
   */
  static boolean mayBeComputed(NewColumn column) {
    Object stated = column.defaultValue();
    return RecordSchema.isTyped(column.schema())
        && !hidesOldValues(column)
        && (stated == null || isEmpty(stated));
  }

  /** Whether the column's default may be computed, and the event does not show that it is not. */
  static boolean isAssumed(NewColumn column, RowValues row) {
    return row.record().isChangeEvent()
        && mayBeComputed(column)
        && row.has(column.name())
        && !AssumedValue.isShownBy(row, column.name(), column.defaultValue());
  }

  private static boolean isFilledInEveryRow(NewColumn column) {
    Schema schema = column.schema();
    return schema != null && (!schema.isOptional() || schema.defaultValue() != null);
  }

  static NewColumn withoutPlaceholder(NewColumn column, boolean sourceRow) {
    Schema schema = column.schema();
    Object value = column.defaultValue();
    if (schema == null || value == null || !WITH_PLACEHOLDERS.contains(column.type())) {
      return column;
    }
    boolean ofDebezium = sourceRow || String.valueOf(schema.name()).startsWith("io.debezium.");
    return ofDebezium && isZeroTime(value) ? column.withoutDefault() : column;
  }

  /**
   * Whether the rows that the source had before it added the column hold values that the schema
   * does not give. Either the source computed them, or it has no default for a column that needs
   * one.
   */
  static boolean hidesOldValues(NewColumn column) {
    return isFilledInEveryRow(column) && withoutPlaceholder(column, true).defaultValue() == null;
  }

  /** Whether the source computes the default of a date or a time, which is then its clock's. */
  static boolean hasComputedTime(NewColumn column) {
    return column.type() != SqlType.UUID
        && column.defaultValue() != null
        && withoutPlaceholder(column, true).defaultValue() == null;
  }

  /**
   * Whether an old row's value shows that the schema's default is not what old rows got. For a
   * computed default of a type other than a time, Debezium sends an empty value or none at all.
   * Other defaults are literals, whose spelling may differ from that of the stored value.
   */
  static boolean isRefutedBy(@Nullable Object stated, @Nullable Object oldValue) {
    return (stated == null || oldValue == null)
        ? (stated == null) != (oldValue == null)
        : isEmpty(stated) && !isEmpty(oldValue);
  }

  private static boolean isEmpty(Object value) {
    return value instanceof Number number
        ? number.doubleValue() == 0
        : value.toString().strip().matches("|false|\\{}");
  }

  private static boolean hasRequiredDefault(NewColumn column) {
    Schema schema = column.schema();
    return schema != null && !schema.isOptional() && column.defaultValue() != null;
  }

  static boolean isZeroTime(Object value) {
    if (value instanceof java.util.Date date) {
      return date.toInstant().equals(Instant.EPOCH);
    }
    return value instanceof Number number
        ? number.longValue() == 0
        : ZERO.matcher(value.toString()).matches();
  }
}
