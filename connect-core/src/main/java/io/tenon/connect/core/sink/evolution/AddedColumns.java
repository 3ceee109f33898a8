package io.tenon.connect.core.sink.evolution;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.RecordSchema;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.store.TableCatalog;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.text.Names;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Adds columns to one description of a table, so that its old rows get the values that the source's
 * have. A source sends no event for those rows. For use by the writer thread.
 */
final class AddedColumns {
  private static final Logger LOG = LoggerFactory.getLogger(AddedColumns.class);

  private final Table table;
  private final SinkOptions options;

  /** All of the task's partitions of the table add to the same evidence. */
  private @Nullable OldRowEvidence evidence;

  private boolean getsOldRows;

  AddedColumns(Table table, SinkOptions options) {
    this.table = table;
    this.options = options;
  }

  /** A record with no new column is on its way to the table, which may still be empty. */
  void noteOldRow() {
    getsOldRows = true;
  }

  /** Throws {@link TableInDoubtException} if the old rows' values are not known. */
  void add(BufferedRecord record, List<NewColumn> missing, TableCatalog store) {
    boolean sourceRow = SourceDefaults.isSourceRow(record, options);
    List<NewColumn> added =
        missing.stream().map(each -> SourceDefaults.withoutPlaceholder(each, sourceRow)).toList();
    List<NewColumn> unknown =
        missing.stream().filter(column -> hasUnknownValues(column, record)).distinct().toList();
    warnOfZeros(added, record);
    if (!unknown.isEmpty() && (getsOldRows || store.hasRows(table))) {
      store.checkUnchanged(table);
      throw new TableInDoubtException(table, record, question(unknown), evidence(added, unknown));
    }
    store.addColumns(table, added);
  }

  private void warnOfZeros(List<NewColumn> added, BufferedRecord record) {
    for (NewColumn column : added) {
      if (record.isChangeEvent() && mayBeComputed(column, new RowValues(record, options))) {
        LOG.warn(
            "The old rows of {} get the zero that Debezium gives as the default of {}. If the"
                + " source computes that default, as for a serial, have Debezium take a snapshot of"
                + " the table",
            table.name(),
            Names.quote(column.name()));
      }
    }
  }

  /** A literal zero is far more common, and its first event looks just the same. */
  private static boolean mayBeComputed(NewColumn column, RowValues row) {
    String field = column.name();
    return column.defaultValue() != null
        && row.has(field)
        && !row.knowsFormer(field)
        && row.current(field) != null
        && SourceDefaults.isRefutedBy(column, row.current(field));
  }

  /** The column is new to the table, so this record's before image shows an old row's value. */
  private boolean hasUnknownValues(NewColumn column, BufferedRecord record) {
    RowValues row = new RowValues(record, options);
    return record.isChangeEvent()
        && (SourceDefaults.hidesOldValues(column)
            || (RecordSchema.isTyped(column.schema())
                && row.knowsFormer(column.name())
                && SourceDefaults.isRefutedBy(column, row.former(column.name()))));
  }

  private @Nullable OldRowEvidence evidence(List<NewColumn> added, List<NewColumn> unknown) {
    if (!unknown.stream().allMatch(SourceDefaults::hasComputedTime)) {
      return null;
    } else if (evidence == null || !evidence.isAbout(added)) {
      evidence = new OldRowEvidence(added, unknown, options);
    }
    return evidence;
  }

  private String question(List<NewColumn> unknown) {
    return "the source has added "
        + unknown.stream().map(each -> Names.quote(each.name())).distinct().collect(joining(", "))
        + ", and its events do not say what its older rows hold there. Add the column to "
        + table.name()
        + " with the value of those rows as its default, or add it empty and have Debezium take a"
        + " snapshot of the table";
  }
}
