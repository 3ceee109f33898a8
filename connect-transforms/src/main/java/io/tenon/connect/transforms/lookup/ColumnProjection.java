package io.tenon.connect.transforms.lookup;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.converters.data.NullHandling;
import io.tenon.connect.converters.data.SchemaProjector;
import io.tenon.connect.core.cdc.UnavailableValue;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.join.JoinOptions;
import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.core.record.StructShape;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.Keys;
import io.tenon.connect.core.value.ScalarTypes;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.core.value.ValueType;
import io.tenon.connect.transforms.lookup.config.TopicTableOptions;
import io.tenon.connect.transforms.lookup.table.ObservedColumns;
import io.tenon.connect.transforms.lookup.table.RecordColumns;
import io.tenon.connect.transforms.lookup.table.RowDecoder;
import io.tenon.connect.transforms.lookup.table.StoredRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A lookup's {@code on} and {@code select}, bound to the columns that its table has had so far. For
 * use by one thread.
 */
final class ColumnProjection {
  private static final Logger LOG = LoggerFactory.getLogger(ColumnProjection.class);
  private static final SchemaProjector.Rules RULES =
      new SchemaProjector.Rules(
          new ScalarTypes(Temporals.UTC_MILLIS), true, name -> name, NullHandling.KEEP);

  final LookupTable.Signature signature;

  private final List<ObservedColumns.Entry> selected = new ArrayList<>();
  private final List<Optional<SchemaProjector>> projectors = new ArrayList<>();
  private final boolean readsKey;

  /**
   * Throws {@link OptionException} if an option names a column that the table lacks.
   *
   * @param hasHadRows whether the columns come from real records, and are not only declared
   */
  ColumnProjection(
      JoinOptions join,
      TopicTableOptions table,
      Temporals times,
      List<ObservedColumns.Entry> columns,
      boolean hasHadRows) {
    boolean complete =
        hasHadRows || (table.keys().declared() != null && table.values().declared() != null);
    List<String> names = columns.stream().map(ObservedColumns.Entry::name).toList();
    List<ValueType> keyTypes = new ArrayList<>();
    for (String name : table.joinColumns()) {
      int index =
          complete ? JoinOptions.column(name, names, JoinOptions.ON, table) : names.indexOf(name);
      keyTypes.add(
          Keys.encoding(index < 0 ? null : columns.get(index).schema(), times.forColumn(name)));
    }
    List<Field> fields = new ArrayList<>();
    for (JoinOptions.SelectedColumn choice : choices(join, table, names)) {
      // In a schemaless table, a column that no row has had yet is selected as null. In a table
      // with schemas its type is unknown, so it is left out, or refused once all columns are known.
      int index =
          complete && table.values().givesSchemas()
              ? JoinOptions.column(choice.column(), names, JoinOptions.SELECT, table)
              : Names.indexOf(choice.column(), names, MisconfigurationException::new);
      if (index < 0 && hasHadRows) {
        LOG.warn(
            "No row of {} has the column {} so far; check the option select",
            table,
            Names.quote(choice.column()));
      }
      if (index >= 0 || !table.values().givesSchemas()) {
        ObservedColumns.Entry column =
            index < 0 ? new ObservedColumns.Entry(choice.column(), null, true) : columns.get(index);
        Schema schema = column.schema() == null ? null : StructShape.nullable(column.schema());
        selected.add(column);
        projectors.add(
            Optional.ofNullable(schema).map(target -> new SchemaProjector(target, RULES)));
        JoinOptions.addColumn(fields, requireNonNullElse(choice.alias(), column.name()), schema);
      }
    }
    readsKey = selected.stream().anyMatch(column -> !column.inValue());
    signature = new LookupTable.Signature(table.toString(), keyTypes, fields, table.keepsHistory());
  }

  /**
   * Returns a row's selected columns. A value of an older schema is converted to the column's
   * latest schema.
   */
  @Nullable Object[] read(StoredRow row, RowDecoder decoder) {
    RecordColumns value = decoder.value(row);
    RecordColumns key = readsKey ? decoder.key(row) : value;
    @Nullable Object[] values = new Object[selected.size()];
    for (int i = 0; i < values.length; i++) {
      ObservedColumns.Entry column = selected.get(i);
      SchemaAndValue found = (column.inValue() ? value : key).get(column.name());
      try {
        values[i] = found.value() == null ? null : project(found, projectors.get(i));
      } catch (BadRecordException e) {
        // The table is at fault, and not the record that is being joined.
        throw new MisconfigurationException(
            "column "
                + Names.quote(column.name())
                + " of "
                + signature.table()
                + ": "
                + e.getMessage());
      }
    }
    return values;
  }

  private static @Nullable Object project(
      SchemaAndValue found, Optional<SchemaProjector> projector) {
    if (UnavailableValue.is(found.value())) {
      throw new BadRecordException(UnavailableValue.PROBLEM);
    }
    return projector.isEmpty()
        ? found.value()
        : projector.get().apply(found.schema(), found.value());
  }

  private static List<JoinOptions.SelectedColumn> choices(
      JoinOptions join, TopicTableOptions table, List<String> names) {
    return join.select().isEmpty()
        ? names.stream()
            .filter(name -> table.joinColumns().stream().noneMatch(name::equalsIgnoreCase))
            .map(name -> new JoinOptions.SelectedColumn(name, null))
            .toList()
        : join.select();
  }
}
