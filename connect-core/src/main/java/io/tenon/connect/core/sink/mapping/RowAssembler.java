package io.tenon.connect.core.sink.mapping;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.cdc.Placeholders;
import io.tenon.connect.core.cdc.UnavailableValue;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.PackedValues;
import io.tenon.connect.core.sink.buffer.RecordSchema;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.config.SinkOptions.KeyMode;
import io.tenon.connect.core.sink.config.SourceTopics;
import io.tenon.connect.core.sink.evolution.TableEvolution;
import io.tenon.connect.core.sink.mapping.FieldBindings.Binding;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.store.TableCatalog;
import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.table.RowShape;
import io.tenon.connect.core.table.StaleFlag;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.NestedCoercions;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Assembles rows of one table from buffered records, and coerces each value to its column's type.
 * For use by the writer thread.
 */
public final class RowAssembler {
  private final TargetTable target;
  private final Table table;
  private final SinkOptions options;
  private final FilteredBindings fields;
  private final RowStamper stamper;
  private final int staleFlag;
  private final @Nullable Object notStale;
  private final @Nullable RecordKeys recordKeys;

  // These fields describe the row that was assembled last.
  private final BitSet fromKey = new BitSet();
  private final BitSet mentioned = new BitSet();
  private final BitSet unchanged = new BitSet();
  private final List<NewColumn> missing = new ArrayList<>();
  private @Nullable Object[] row = {};
  private boolean onlyKeyInBefore;
  private boolean fillsNothing;

  RowAssembler(Table table, SinkOptions options, RowStamper.Factory stampers, SourceTopics topics) {
    this.table = table;
    this.options = options;
    target = new TargetTable(table, options, topics);
    fields = new FilteredBindings(target, options);
    recordKeys =
        options.keyMode() == KeyMode.RECORD_VALUE && options.deletes()
            ? new RecordKeys(target, options.renames())
            : null;
    stamper = stampers.of(target, options);
    staleFlag = StaleFlag.indexIn(table);
    notStale = staleFlag < 0 ? null : StaleFlag.cleared(table);
  }

  TargetTable target() {
    return target;
  }

  @Nullable Object[] lastRow() {
    return row;
  }

  /** The columns that the last record has given a value or a null. */
  BitSet mentionedColumns() {
    return (BitSet) mentioned.clone();
  }

  /** As {@link #change}, but first alters the table if the record needs that. */
  TableChange evolveAndChange(BufferedRecord record, StatementBatch.Kind kind, TableCatalog store) {
    TableEvolution evolution = target.evolution();
    evolution.prepare(record, store);
    TableChange change;
    try {
      change = change(record, kind);
    } catch (BadRecordException e) {
      throw evolution.cure(e, record, store);
    }
    evolution.complete(record, row, missing, store);
    return change;
  }

  /** Checks the record against the table, and returns the change that it asks for. */
  TableChange change(BufferedRecord record, StatementBatch.Kind kind) {
    row(record);
    if (fillsNothing) {
      throw new BadRecordException(
          "none of the record's fields has a column in " + table.name() + "; check the converter");
    }
    checkKey(record);
    // A source that logs only the key of a deleted row sends placeholders for its other columns.
    stamper.requireIdentity(record, mentioned, onlyKeyInBefore ? knownKey() : mentioned);
    boolean versioned = isVersioned(record);
    Object version = versioned ? row[target.versionColumn().index()] : null;
    RowShape shape =
        kind == StatementBatch.Kind.DELETE && !stamper.replacesWholeRows()
            ? target.deleteShape(versioned)
            : shape(record);
    return new TableChange(
        this, record, kind, shape, options.upserts() ? target.identity(row) : null, version, null);
  }

  /**
   * As {@link #change}, for a delete. Returns null if the delete cannot be applied and need not be.
   */
  @Nullable TableChange delete(BufferedRecord record) {
    boolean ofNoRow = record.isDeleteOfNoRow();
    if (!ofNoRow && !record.followsDeleteEvent()) {
      stamper.requireDeletes();
    }
    try {
      TableChange change = change(record, StatementBatch.Kind.DELETE);
      // The filtered row was never written. Under any other key than its record's, the delete could
      // hit another row.
      return ofNoRow && !isOwnKey(record) ? null : change;
    } catch (BadRecordException e) {
      // A filtered row with no valid key could not have been written either.
      if (ofNoRow || record.ofFilteredRow() || record.followsDeleteEvent()) {
        return null;
      }
      throw e;
    }
  }

  /** The change for a truncate, whose row holds nothing but its version. */
  TableChange truncate(BufferedRecord record) {
    @Nullable Object[] stamped = new Object[table.columns().size()];
    stamper.stamp(record, stamped, new BitSet());
    return TableChange.truncate(this, record, stamped, isVersioned(record));
  }

  /** Whether the current row's key is its record's key, perhaps under other names. */
  private boolean isOwnKey(BufferedRecord record) {
    PackedValues.Reader values = record.values();
    List<String> own =
        record.key.schemas.stream().map(unused -> String.valueOf(values.next())).toList();
    return own.isEmpty()
        || target.key().stream()
            .allMatch(column -> fromKey.get(column) || own.contains(String.valueOf(row[column])));
  }

  /**
   * Returns the delete of the former row, if the update has changed a key column that comes from
   * its row. The update must be the record that was assembled last.
   */
  @Nullable TableChange retraction(TableChange update) {
    BufferedRecord record = update.record();
    if (record.changed() == null) {
      return null;
    }
    Binding[] bindings = fields.of(record.route).value().of(record.changed(), target.key());
    if (Stream.of(bindings).noneMatch(this::identifiesFromRow)) {
      return null;
    }
    @Nullable Object[] former = row.clone();
    PackedValues.Reader values = record.values();
    record.key.schemas.forEach(unused -> values.next());
    requireNonNull(record.row).schemas.forEach(unused -> values.next());
    try {
      for (Binding binding : bindings) {
        Object value = values.next();
        if (identifiesFromRow(binding)) {
          former[binding.column()] = NestedCoercions.apply(binding.coercion(), value);
        }
      }
    } catch (BadRecordException neverWritten) {
      return null;
    }
    return deleteOf(former, update);
  }

  private @Nullable TableChange deleteOf(@Nullable Object[] former, TableChange update) {
    Object key = target.identity(former);
    if (key.equals(update.key())
        || target.key().stream().anyMatch(column -> former[column] == null)) {
      return null;
    }
    stamper.markDeleted(former);
    RowShape shape =
        stamper.replacesWholeRows() ? update.shape() : target.deleteShape(update.version() != null);
    return new TableChange(
        this, update.record(), StatementBatch.Kind.DELETE, shape, key, update.version(), former);
  }

  /** Returns null unless the header of a change of key gives the whole of the table's key. */
  @Nullable Object @Nullable [] otherKey(BufferedRecord record) {
    List<Object> values = requireNonNull(record.keyChange()).otherKey();
    return (options.keyMode() == KeyMode.RECORD_KEY && values.size() == record.key.schemas.size())
        ? target.keyRow(fields.of(record.route).key().of(record.key, target.key()), values)
        : null;
  }

  private boolean identifiesFromRow(Binding binding) {
    return target.identifies(binding.column()) && !fromKey.get(binding.column());
  }

  /** The record's coerced values, one for each column of the table. */
  @Nullable Object[] row(BufferedRecord record) {
    PackedValues.Reader values = record.values();
    readKey(record, values);
    onlyKeyInBefore = record.deletes && !record.ofFilteredRow();
    fillsNothing = false;
    if (record.row != null) {
      int ignored = 0;
      for (Binding binding : fields.of(record.route).value().of(record.row, target.key())) {
        Object value = values.next();
        onlyKeyInBefore =
            onlyKeyInBefore
                && (target.key().contains(binding.column()) || Placeholders.matches(value));
        if (!record.deletes || identifiesDeletedRow(record, binding, value)) {
          accept(binding, value);
        }
        ignored += binding.column() == FieldBindings.UNKNOWN ? 1 : 0;
      }
      fillsNothing =
          ignored > 0
              && ignored == record.row.names.size()
              && mentioned.isEmpty()
              && !record.deletes
              && !options.autoEvolve();
    }
    stamper.stamp(record, row, mentioned);
    if (staleFlag >= 0) {
      row[staleFlag] = notStale;
      mentioned.set(staleFlag);
    }
    return row;
  }

  /** A placeholder in {@code before} would delete another row, or none. */
  private boolean identifiesDeletedRow(
      BufferedRecord record, Binding binding, @Nullable Object value) {
    boolean doubtful =
        record.image() == BeforeImage.PARTIAL
            || (record.mayHavePlaceholders() && target.key().size() == 1);
    return identifiesFromRow(binding)
        && (!doubtful || record.ofFilteredRow() || !Placeholders.matches(value));
  }

  /** Starts a row, with the columns that do not come from the record's value. */
  private void readKey(BufferedRecord record, PackedValues.Reader values) {
    row = new Object[table.columns().size()];
    fromKey.clear();
    mentioned.clear();
    unchanged.clear();
    missing.clear();
    if (options.keyMode() == KeyMode.RECORD_KEY) {
      checkKeyForm(record.key);
      for (Binding binding : fields.of(record.route).key().of(record.key, target.key())) {
        accept(binding, values.next());
      }
    } else if (options.keyMode() == KeyMode.KAFKA) {
      Binding[] bindings = fields.of(record.route).key().of(RecordSchema.COORDINATES, target.key());
      accept(bindings[0], record.route.source().topic());
      accept(bindings[1], record.route.source().partition());
      accept(bindings[2], record.offset);
    } else {
      record.key.schemas.forEach(unused -> values.next());
      if (recordKeys != null && record.deletes) {
        recordKeys.fill(record, row, mentioned);
      }
    }
    fromKey.or(mentioned);
  }

  private boolean isVersioned(BufferedRecord record) {
    return (record.version() != null && !target.hasNoKey()) || stamper.replacesWholeRows();
  }

  private RowShape shape(BufferedRecord record) {
    return target.shape(mentioned, unchanged, fields.of(record.route).leftOut());
  }

  private BitSet knownKey() {
    BitSet known = (BitSet) fromKey.clone();
    target.key().forEach(known::set);
    return known;
  }

  private void checkKeyForm(RecordSchema key) {
    if (key.schemas.isEmpty()) {
      throw new BadRecordException(
          "the record has no key; if its value holds one, set pk.mode=record_value");
    }
    if (key.isSingleValue() && target.key().size() != 1) {
      String problem =
          "the record's key is a single value, but the key of "
              + table.name()
              + " is "
              + TableKeys.names(table, target.key())
              + "; check pk.fields and key.converter";
      // A key with a schema has it from its converter or its topic, so every other record would
      // fail too.
      throw target.key().isEmpty() || key.schemas.get(0) != null
          ? new MisconfigurationException(problem)
          : new BadRecordException(problem);
    }
  }

  private void accept(Binding binding, @Nullable Object value) {
    int column = binding.column();
    if (column == FieldBindings.UNKNOWN) {
      acceptUnknown(binding, value);
    }
    if (column < 0 || fromKey.get(column)) {
      return;
    }
    if (mentioned.get(column)) {
      throw new BadRecordException(
          describe(binding) + ": another field, in another letter case, has the same column");
    }
    if (value == null) {
      acceptNull(binding);
      return;
    }
    mentioned.set(column);
    if (UnavailableValue.is(value)) {
      acceptUnchanged(binding);
      return;
    }
    try {
      row[column] = binding.coercion().apply(value);
    } catch (BadRecordException e) {
      throw e.at(describe(binding));
    }
  }

  private void acceptNull(Binding binding) {
    Column.OnNull onNull = table.columns().get(binding.column()).onNull();
    if (onNull == Column.OnNull.REFUSE) {
      throw new BadRecordException(
          describe(binding)
              + ": it is null, which its column cannot hold; make the column Nullable, or leave the"
              + " field out");
    }
    mentioned.set(binding.column(), onNull == Column.OnNull.SEND);
  }

  private void acceptUnchanged(Binding binding) {
    if (!options.upserts() || target.identifies(binding.column())) {
      throw new BadRecordException(describe(binding) + ": " + UnavailableValue.PROBLEM);
    }
    unchanged.set(binding.column());
  }

  private void acceptUnknown(Binding binding, @Nullable Object value) {
    if (options.autoEvolve()) {
      // A null with no schema has no type. Its column is added when a value comes.
      if (value != null || RecordSchema.isTyped(binding.schema())) {
        missing.add(NewTableColumns.column(binding.field(), binding.schema(), value, true));
      }
    } else if (!options.ignoresUnknownFields()) {
      throw new BadRecordException(
          "field "
              + Names.quote(binding.field())
              + " has no column in "
              + table.name()
              + "; add it or set auto.evolve=true");
    }
  }

  private void checkKey(BufferedRecord record) {
    stamper.checkRecordKey(record, fromKey, mentioned);
    if (options.upserts() || options.keyMode() == KeyMode.RECORD_KEY || record.deletes) {
      requireKey(record);
    }
    if (recordKeys != null && !record.deletes) {
      recordKeys.requireSameKey(record, row);
    }
  }

  private void requireKey(BufferedRecord record) {
    for (int column : target.key()) {
      if (row[column] == null) {
        throw TableKeys.missing(table, column, record, options, mentioned.get(column));
      }
    }
  }

  private String describe(Binding binding) {
    return "field " + Names.quote(binding.field()) + " for " + table.name();
  }
}
