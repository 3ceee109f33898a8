package io.tenon.connect.core.sink.evolution;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.RecordSchema;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.store.TableCatalog;
import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableChangedException;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.text.Names;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Adds columns to one description of a table, so that its old rows get the values that the source's
 * have. A source sends no event for those rows. Where the record leaves their value open, the
 * column gets an {@link OldValueNote}. For use by the writer thread.
 */
final class AddedColumns {
  private static final Logger LOG = LoggerFactory.getLogger(AddedColumns.class);

  private final Table table;
  private final List<Integer> key;
  private final SinkOptions options;
  private final ToIntFunction<String> partitionCounts;

  /** All of the task's partitions of the table add to the same evidence. */
  private @Nullable OldRowEvidence evidence;

  private boolean getsOldRows;

  AddedColumns(
      Table table, List<Integer> key, SinkOptions options, ToIntFunction<String> partitionCounts) {
    this.table = table;
    this.key = key;
    this.options = options;
    this.partitionCounts = partitionCounts;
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
    RowValues row = new RowValues(record, options);
    List<NewColumn> unknown =
        missing.stream().filter(column -> hasUnknownValues(column, row)).distinct().toList();
    if (!unknown.isEmpty() && (getsOldRows || store.hasRows(table))) {
      store.checkUnchanged(table);
      throw new TableInDoubtException(table, record, question(unknown), evidence(added, unknown));
    }
    boolean assumes = added.stream().anyMatch(column -> SourceDefaults.isAssumed(column, row));
    if (unknown.isEmpty() && !assumes) {
      store.addColumns(table, added);
    } else if (unknown.isEmpty() && (getsOldRows || mayHaveRows(store))) {
      store.addColumns(table, added.stream().map(column -> assumed(column, row)).toList());
    } else if (partitionCounts.applyAsInt(record.route.source().topic()) > 1) {
      addBeforeOldRows(
          added.stream().map(column -> SourceDefaults.awaitingOldRows(column, row)).toList(),
          store);
    } else {
      store.addColumns(table, added);
    }
  }

  private NewColumn assumed(NewColumn column, RowValues row) {
    if (!SourceDefaults.isAssumed(column, row)) {
      return column;
    } else if (column.defaultValue() != null) {
      LOG.info(
          "The old rows of {} get the zero that Debezium gives as the default of {}. The table"
              + " stops if later events show that the source computes that default",
          table.name(),
          Names.quote(column.name()));
    }
    return column.withComment(OldValueNote.ASSUMED.text());
  }

  /**
   * Another task may write the first old rows just before the table is altered, or rows that have
   * the columns just after. If the store adds nothing for that reason, the record is tried again.
   */
  private void addBeforeOldRows(List<NewColumn> added, TableCatalog store) {
    if (store.addColumnsIfEmpty(table, added)) {
      return;
    }
    store.addColumns(table, added);
    if (!mayHaveRows(store)) {
      return;
    }
    for (NewColumn column : added) {
      OldValueNote note = OldValueNote.parse(column.comment());
      while (note != null && !noteOldRows(column.name(), note, store)) {
        LOG.debug("The note of {} in {} is checked again", column.name(), table.name());
      }
    }
  }

  /** Returns false if the table has been altered, by this call or by another task. */
  private boolean noteOldRows(String name, OldValueNote note, TableCatalog store) {
    Table altered = store.describe(TableName.parse(table.name()));
    int column =
        altered == null
            ? -1
            : Names.indexOf(name, altered.columnNames(), MisconfigurationException::new);
    if (altered == null || column < 0) {
      return true;
    }
    OldValueNote stored = OldValueNote.parse(store.definitions(altered).comment(column));
    try {
      Column made = altered.columns().get(column);
      // Where old rows get a value, they look like new ones. The task that has added the column
      // then decides, since it is the first to look.
      boolean oldRowsAreNull = made.nullable() && !made.hasDefault();
      if (stored != null
          && stored.since() >= 0
          && (oldRowsAreNull ? store.hasNull(altered, column) : stored.equals(note))) {
        ColumnComments.set(store, altered, column, stored.withOldRows().text());
      }
      return true;
    } catch (TableChangedException e) {
      return false;
    }
  }

  /** A user who may only write to the table can still add an ordinary column. */
  private boolean mayHaveRows(TableCatalog store) {
    try {
      return store.hasRows(table);
    } catch (MisconfigurationException e) {
      return true;
    }
  }

  /** The column is new to the table, so this record's before image shows an old row's value. */
  private static boolean hasUnknownValues(NewColumn column, RowValues row) {
    return row.record().isChangeEvent()
        && (SourceDefaults.hidesOldValues(column)
            || (RecordSchema.isTyped(column.schema())
                && row.knowsFormer(column.name())
                && SourceDefaults.isRefutedBy(column.defaultValue(), row.former(column.name()))));
  }

  private @Nullable OldRowEvidence evidence(List<NewColumn> added, List<NewColumn> unknown) {
    if (!unknown.stream().allMatch(SourceDefaults::hasComputedTime)) {
      return null;
    }
    // Partitions stop at different records, so the notes cannot depend on this one's values.
    List<NewColumn> noted =
        added.stream()
            .map(
                column ->
                    SourceDefaults.mayBeComputed(column)
                        ? column.withComment(OldValueNote.ASSUMED.text())
                        : column)
            .toList();
    if (evidence == null || !evidence.isAbout(noted)) {
      evidence = new OldRowEvidence(noted, unknown, new KeyHasher(table, key, options), options);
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
