package io.tenon.connect.core.sink.evolution;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.RecordSchema;
import io.tenon.connect.core.sink.config.ColumnRenames;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.store.TableCatalog;
import io.tenon.connect.core.table.ColumnChange;
import io.tenon.connect.core.table.ColumnDefinitions;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableChangedException;
import io.tenon.connect.core.text.Names;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows up the {@link OldValueNote}s in one description of a table. It removes the note of an
 * assumed value that an event confirms, and stops the table where old rows have a wrong value or
 * would get one. For use by the writer thread.
 */
final class OldRowWatch {
  private static final Logger LOG = LoggerFactory.getLogger(OldRowWatch.class);

  /** An assumed value stands once the events of this many rows have not refuted it. */
  private static final int MAX_ROWS = 100_000;

  private final Table table;
  private final List<Integer> key;
  private final KeyHasher keys;
  private final SinkOptions options;
  private final TableCatalog store;
  private final List<NotedColumn> columns = new ArrayList<>();

  /** Hashes bound the memory. A collision only makes an old row count for nothing. */
  private final Set<Integer> changedKeys = new HashSet<>();

  private @Nullable RecordSchema lastRow;

  /** The columns about which a record of the last schema can tell something. */
  private List<NotedColumn> concerned = List.of();

  private static final class NotedColumn {
    final int position;
    final AssumedValue evidence;

    /** It is ahead of the comment until that has been altered. */
    @Nullable OldValueNote note;

    /** The column's field in the last schema, or -1. */
    int field = -1;

    NotedColumn(int position, OldValueNote note, AssumedValue evidence) {
      this.position = position;
      this.note = note;
      this.evidence = evidence;
    }

    boolean is(OldValueNote.State state) {
      return note != null && note.state() == state;
    }
  }

  OldRowWatch(
      Table table,
      List<Integer> key,
      SinkOptions options,
      TableCatalog store,
      ToIntFunction<String> partitionCounts) {
    this.table = table;
    this.key = options.upserts() ? key : List.of();
    keys = new KeyHasher(table, key, options);
    this.options = options;
    this.store = store;
    if (options.autoEvolve()) {
      ColumnDefinitions definitions = store.definitions(table);
      for (int i = 0; i < table.columns().size(); i++) {
        OldValueNote note = OldValueNote.parse(definitions.comment(i));
        if (note != null) {
          AssumedValue evidence = new AssumedValue(partitionCounts, options.toleratesErrors());
          columns.add(new NotedColumn(i, note, evidence));
        }
      }
    }
  }

  /**
   * Takes each record with its coerced row. Throws {@link TableChangedException} after it has
   * altered a note, and {@link TableInDoubtException} to stop the record's partition.
   */
  void follow(BufferedRecord record, @Nullable Object[] row) {
    if (!concernsAColumn(record)) {
      return;
    }
    int hash = keys.hash(record);
    boolean first = !key.isEmpty() && !changedKeys.contains(hash);
    for (NotedColumn column : concerned) {
      if (column.is(OldValueNote.State.WRONG)) {
        throw stop(column, record);
      } else if (column.field < 0) {
        followRowWithout(column, record);
      } else if (column.is(OldValueNote.State.ASSUMED)) {
        weigh(column, record, first ? row : null);
      }
    }
    noteChanged(hash);
  }

  /**
   * Takes a record that could not be assembled. Its row may keep the assumed value in the table,
   * though the source has since set another.
   */
  void followRefused(BufferedRecord record) {
    if (concernsAColumn(record)) {
      noteChanged(keys.hash(record));
    }
  }

  private void noteChanged(int hash) {
    if (changedKeys.size() < MAX_ROWS) {
      changedKeys.add(hash);
    }
  }

  private boolean concernsAColumn(BufferedRecord record) {
    RecordSchema schema = record.row;
    if (columns.isEmpty() || schema == null || !record.isChangeEvent() || record.image() == null) {
      return false;
    } else if (!schema.equals(lastRow)) {
      plan(schema);
    }
    return !concerned.isEmpty();
  }

  private void plan(RecordSchema schema) {
    ColumnRenames renames = options.renames().of(table.name());
    List<String> names = table.columnNames();
    List<Integer> filled =
        schema.names.stream().map(name -> renames.columnOf(name, schema.names, names)).toList();
    columns.forEach(column -> column.field = filled.indexOf(column.position));
    boolean typed = !schema.schemas.isEmpty() && RecordSchema.isTyped(schema.schemas.get(0));
    concerned = columns.stream().filter(column -> typed && isConcerned(column)).toList();
    lastRow = schema;
  }

  /** A replay's records are old, and their rows have moved on. */
  private boolean isConcerned(NotedColumn column) {
    OldValueNote note = column.note;
    return note != null
        && switch (note.state()) {
          case UNKNOWN -> column.field < 0 && !table.columns().get(column.position).hasDefault();
          case TO_BE_ASSUMED -> column.field < 0;
          case ASSUMED -> column.field >= 0 && !options.replay().enabled();
          case WRONG -> !options.replay().enabled();
        };
  }

  private void followRowWithout(NotedColumn column, BufferedRecord record) {
    if (record.deletes || column.note == null || !column.note.isAbout(record)) {
      return;
    } else if (column.is(OldValueNote.State.TO_BE_ASSUMED)) {
      replaceNote(column, OldValueNote.ASSUMED);
      return;
    }
    store.checkUnchanged(table);
    throw new TableInDoubtException(
        table,
        record,
        ("the row is older than the source's column " + nameOf(column))
            + ", and no event says what such rows hold there. Make their value the default of that"
            + (" column in " + table.name() + ", or " + snapshotAdvice(column)));
  }

  /** The row is null unless the table can tell what it held before this record. */
  private void weigh(NotedColumn column, BufferedRecord record, @Nullable Object @Nullable [] row) {
    RecordSchema fields = requireNonNull(record.row);
    Schema schema = requireNonNull(fields.schemas.get(column.field));
    AssumedValue.Verdict verdict =
        column.evidence.weigh(
            new RowValues(record, options),
            fields.names.get(column.field),
            schema.defaultValue(),
            row == null ? null : () -> holdsDefault(column.position, schema, row));
    if (verdict == AssumedValue.Verdict.REFUTED) {
      column.note = OldValueNote.WRONG;
      throw stop(column, record);
    } else if (verdict == AssumedValue.Verdict.CONFIRMED || changedKeys.size() >= MAX_ROWS) {
      replaceNote(column, null);
    }
  }

  private boolean holdsDefault(int column, Schema schema, @Nullable Object[] row) {
    Object stated = schema.defaultValue();
    @Nullable Object[] assumed = row.clone();
    try {
      assumed[column] =
          stated == null ? null : table.columns().get(column).type().from(schema).apply(stated);
      return store.holds(table, key, assumed, column);
    } catch (BadRecordException | MisconfigurationException e) {
      LOG.debug("Cannot tell whether a row of {} has an assumed value", table.name(), e);
      return false;
    }
  }

  /** The note is stored first, so that every task stops, and a restart changes nothing. */
  private TableInDoubtException stop(NotedColumn column, BufferedRecord record) {
    replaceNote(column, OldValueNote.WRONG);
    store.checkUnchanged(table);
    return new TableInDoubtException(
        table,
        record,
        ("the source has added " + nameOf(column) + ", and its events show that its older rows")
            + (" may hold other values there than those of " + table.name())
            + (", as after a computed default. To mend them, " + snapshotAdvice(column))
            + ". If they are right, leave out the snapshot");
  }

  private String snapshotAdvice(NotedColumn column) {
    String statement =
        store.definitions(table).statement(new ColumnChange.Comment(column.position, ""));
    return (statement == null ? "remove the column's comment" : "run " + statement)
        + " and have Debezium take a snapshot of the table";
  }

  private String nameOf(NotedColumn column) {
    return Names.quote(table.columns().get(column.position).name());
  }

  private void replaceNote(NotedColumn column, @Nullable OldValueNote note) {
    String text = note == null ? "" : note.text();
    if (!text.equals(store.definitions(table).comment(column.position))) {
      ColumnComments.set(store, table, column.position, text);
    }
    column.note = note;
    lastRow = null;
  }
}
