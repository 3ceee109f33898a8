package io.tenon.connect.transforms.lookup;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.converters.data.Fit;
import io.tenon.connect.converters.data.Nulls;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.join.JoinOptions;
import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.core.record.UnavailableValue;
import io.tenon.connect.core.scalar.ScalarTypes;
import io.tenon.connect.core.value.Keys;
import io.tenon.connect.core.value.Names;
import io.tenon.connect.core.value.StructShape;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.core.value.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A lookup's options, bound to the columns that its table has had so far. For one thread. */
final class Selection {
  private static final Logger LOG = LoggerFactory.getLogger(Selection.class);
  private static final Fit.Rules RULES =
      new Fit.Rules(new ScalarTypes(Temporals.UTC_MILLIS), true, name -> name, Nulls.KEEP);

  final LookupTable.Signature signature;

  private final List<Catalog.Entry> selected = new ArrayList<>();
  private final List<Optional<Fit>> fits = new ArrayList<>();
  private final boolean readsKey;

  /**
   * Throws {@link OptionException} for a column that is not there.
   *
   * @param hasHadRows whether the columns are those of real records, and not only declared ones
   */
  Selection(
      JoinOptions join,
      TableOptions table,
      Temporals times,
      List<Catalog.Entry> columns,
      boolean hasHadRows) {
    boolean complete =
        hasHadRows || (table.keys().declared() != null && table.values().declared() != null);
    List<String> names = columns.stream().map(Catalog.Entry::name).toList();
    List<ValueType> keyTypes = new ArrayList<>();
    for (String name : table.joinColumns()) {
      int index =
          complete ? JoinOptions.column(name, names, JoinOptions.ON, table) : names.indexOf(name);
      keyTypes.add(
          Keys.encoding(index < 0 ? null : columns.get(index).schema(), times.forColumn(name)));
    }
    List<Field> fields = new ArrayList<>();
    for (JoinOptions.Selection choice : choices(join, table, names)) {
      // With no schema, a column that no row has had yet is null. With one, its type is not known
      // yet.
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
        Catalog.Entry column =
            index < 0 ? new Catalog.Entry(choice.column(), null, true) : columns.get(index);
        Schema schema = column.schema() == null ? null : StructShape.nullable(column.schema());
        selected.add(column);
        fits.add(Optional.ofNullable(schema).map(target -> new Fit(target, RULES)));
        JoinOptions.addColumn(fields, requireNonNullElse(choice.alias(), column.name()), schema);
      }
    }
    readsKey = selected.stream().anyMatch(column -> !column.inValue());
    signature = new LookupTable.Signature(table.toString(), keyTypes, fields, table.keepsHistory());
  }

  /** The selected columns. A row of an older schema is fitted to the latest. */
  @Nullable Object[] read(StoredRow row, RowDecoder decoder) {
    Side value = decoder.value(row);
    Side key = readsKey ? decoder.key(row) : value;
    @Nullable Object[] values = new Object[selected.size()];
    for (int i = 0; i < values.length; i++) {
      Catalog.Entry column = selected.get(i);
      SchemaAndValue found = (column.inValue() ? value : key).get(column.name());
      try {
        values[i] = found.value() == null ? null : fitted(found, fits.get(i));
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

  private static @Nullable Object fitted(SchemaAndValue found, Optional<Fit> fit) {
    if (UnavailableValue.is(found.value())) {
      throw new BadRecordException(UnavailableValue.PROBLEM);
    }
    return fit.isEmpty() ? found.value() : fit.get().apply(found.schema(), found.value());
  }

  private static List<JoinOptions.Selection> choices(
      JoinOptions join, TableOptions table, List<String> names) {
    return join.select().isEmpty()
        ? names.stream()
            .filter(name -> table.joinColumns().stream().noneMatch(name::equalsIgnoreCase))
            .map(name -> new JoinOptions.Selection(name, null))
            .toList()
        : join.select();
  }
}
