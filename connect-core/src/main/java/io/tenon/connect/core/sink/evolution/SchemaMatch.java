package io.tenon.connect.core.sink.evolution;

import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.RecordSchema;
import io.tenon.connect.core.sink.config.ColumnFilter;
import io.tenon.connect.core.sink.config.ColumnRenames;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.table.ColumnChange;
import io.tenon.connect.core.table.ColumnDefinitions;
import io.tenon.connect.core.table.Table;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** The fields of one schema beside the columns of one description of a table. */
final class SchemaMatch {
  private final Table table;
  private final List<Integer> key;
  private final SinkOptions options;
  private final ColumnRenames renames;
  private final boolean sourceRow;
  private final boolean deletes;
  private final List<MatchedField> fields = new ArrayList<>();

  /** The columns that a source could fill, and that no field fills. */
  private final BitSet lost = new BitSet();

  /** The stamped columns are those that the sink fills itself. */
  SchemaMatch(
      Table table, List<Integer> key, BitSet stamped, SinkOptions options, BufferedRecord record) {
    this.table = table;
    this.key = key;
    this.options = options;
    renames = options.renames().of(table.name());
    sourceRow = SourceDefaults.isSourceRow(record, options);
    deletes = record.deletes;
    ColumnFilter.Fields filter =
        options.columns().on(record.route.source().topic(), record.route.topic());
    for (int i = 0; i < table.columns().size(); i++) {
      Column column = table.columns().get(i);
      boolean written = key.contains(i) || (!deletes && filter.writes(column.name()));
      lost.set(i, written && !column.computed() && !stamped.get(i));
    }
    if (options.keyMode() == SinkOptions.KeyMode.RECORD_KEY) {
      matchKey(record.key);
    } else if (options.keyMode() == SinkOptions.KeyMode.KAFKA) {
      key.forEach(lost::clear);
    }
    if (record.row != null) {
      matchRow(record.row, record.key.schemas.size(), filter);
    }
    fields.stream().mapToInt(MatchedField::column).filter(i -> i >= 0).forEach(lost::clear);
  }

  /** The columns that still have a name from before a stated rename. */
  List<MatchedField> renamed() {
    return fields.stream()
        .filter(field -> field.column() >= 0)
        .filter(
            field ->
                renames.namesSince(table.columns().get(field.column()).name()).stream()
                    .skip(1)
                    .anyMatch(field.name()::equalsIgnoreCase))
        .toList();
  }

  /** Only a source's rows are sure to have every column, so only they can show that one is lost. */
  void requireNoDoubtfulRename(BufferedRecord record, ColumnDefinitions definitions) {
    if (sourceRow && !record.ofFilteredRow()) {
      BitSet unexplained = (BitSet) lost.clone();
      lost.stream().filter(i -> DroppedColumns.isNoted(definitions, i)).forEach(unexplained::clear);
      new RenameDetector(table, key, fields, unexplained)
          .requireNoDoubt(record, renames, options.ignoresUnknownFields() && !options.autoEvolve());
    }
  }

  /** The columns that would refuse every new row of this schema, or make up a value for it. */
  List<ColumnChange> requiredButDropped(ColumnDefinitions definitions) {
    boolean whole =
        sourceRow || fields.stream().anyMatch(field -> !field.inKey() && field.schema() != null);
    if (!whole
        || options.insertMode() == SinkOptions.InsertMode.UPDATE
        || definitions.zeroesAbsentColumns()) {
      return List.of();
    }
    return lost.stream()
        .filter(i -> isRequired(i) && !table.columns().get(i).hasDefault())
        .<ColumnChange>mapToObj(ColumnChange.AllowNull::new)
        .filter(change -> definitions.statement(change) != null)
        .toList();
  }

  /** In the order of their fields. */
  List<Overflow> overflows(ColumnDefinitions definitions) {
    List<Overflow> overflows = new ArrayList<>();
    for (MatchedField field : fields) {
      int i = field.column();
      if (i < 0 || table.columns().get(i).computed() || (deletes && !key.contains(i))) {
        continue;
      }
      Schema schema = field.schema();
      Overflow ofNull = Overflow.ofNull(field);
      if (isRequired(i)
          && (schema == null ? sourceRow : schema.isOptional())
          && definitions.statement(ofNull.change()) != null) {
        overflows.add(ofNull);
      }
      Overflow ofType = Overflow.ofType(field, table.columns().get(i), definitions, sourceRow);
      if (ofType != null) {
        overflows.add(ofType);
      }
    }
    return overflows;
  }

  private boolean isRequired(int position) {
    Column column = table.columns().get(position);
    return !column.nullable() && column.onNull() != Column.OnNull.OMIT && !key.contains(position);
  }

  private void matchKey(RecordSchema schema) {
    if (schema.isSingleValue() && key.size() == 1) {
      String name = table.columns().get(key.get(0)).name();
      fields.add(new MatchedField(0, name, typeOf(schema, 0), key.get(0), true));
    }
    for (int i = 0; i < schema.names.size(); i++) {
      MatchedField field = match(schema, i, 0, true);
      if (key.contains(field.column()) || options.keyFields().isEmpty()) {
        fields.add(field);
      }
    }
  }

  private void matchRow(RecordSchema schema, int offset, ColumnFilter.Fields filter) {
    for (int i = 0; i < schema.names.size(); i++) {
      MatchedField field = match(schema, i, offset, false);
      if (filter.writes(field.name()) || key.contains(field.column())) {
        fields.add(field);
      }
    }
  }

  private MatchedField match(RecordSchema schema, int i, int offset, boolean inKey) {
    String name = schema.names.get(i);
    int column = renames.columnOf(name, schema.names, table.columnNames());
    return new MatchedField(offset + i, name, typeOf(schema, i), column, inKey);
  }

  private static @Nullable Schema typeOf(RecordSchema schema, int i) {
    return RecordSchema.isTyped(schema.schemas.get(i)) ? schema.schemas.get(i) : null;
  }
}
