package io.tenon.connect.jdbc.source.plan;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.record.StructShape;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.jdbc.source.config.RecordOptions;
import io.tenon.connect.jdbc.source.config.TableSelection;
import io.tenon.connect.jdbc.source.table.SourceTable;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Converts a table's rows to the keys and values of records. */
public final class RowConverter {
  private final List<Integer> keyColumns;
  private final StructShape value;
  private final @Nullable StructShape keyStruct;
  private final @Nullable Schema keySchema;
  private final int deletedColumn;
  private final Predicate<Object> meansDeleted;

  RowConverter(SourceTable table, RecordOptions options) {
    List<Integer> named = options.keys().in(table);
    keyColumns =
        options.keyForm() == RecordOptions.KeyForm.NONE
            ? List.of()
            : named.isEmpty() ? table.primaryKey() : named;
    String name = table.id().isQuery() ? null : table.id().name();
    Schema row =
        struct(table, options, name, IntStream.range(0, table.columnCount()).boxed().toList());
    value = new StructShape(row);
    deletedColumn =
        options.softDeleteColumn().isEmpty()
            ? -1
            : table.findColumn(options.softDeleteColumn(), RecordOptions.DELETED);
    meansDeleted =
        deletedColumn < 0 ? mark -> false : softDeleteTest(table, options, deletedColumn);
    if (keyColumns.isEmpty() && (deletedColumn >= 0 || options.reconcileMs() > 0)) {
      throw new OptionException(
          RecordOptions.KEYS,
          table + " has no primary key, and a tombstone needs a key; name its columns");
    }
    boolean bare = options.keyForm() == RecordOptions.KeyForm.VALUE;
    if (bare && keyColumns.size() > 1) {
      throw new OptionException(
          RecordOptions.KEY_FORM,
          "the key of " + table + " has several columns, so it must be a struct");
    } else if (keyColumns.isEmpty() || bare) {
      keyStruct = null;
      keySchema = keyColumns.isEmpty() ? null : row.fields().get(keyColumns.get(0)).schema();
    } else {
      keySchema = struct(table, options, name == null ? null : name + "_key", keyColumns);
      keyStruct = new StructShape(keySchema);
    }
  }

  public List<Integer> keyColumns() {
    return keyColumns;
  }

  public List<Schema> keyPartSchemas() {
    return keyColumns.stream().map(column -> value.schema().fields().get(column).schema()).toList();
  }

  public boolean marksDeletes() {
    return deletedColumn >= 0;
  }

  public @Nullable Schema keySchema() {
    return keySchema;
  }

  public @Nullable Object[] keyParts(@Nullable Object[] row) {
    @Nullable Object[] parts = new Object[keyColumns.size()];
    for (int i = 0; i < parts.length; i++) {
      parts[i] = row[keyColumns.get(i)];
    }
    return parts;
  }

  public @Nullable Object key(@Nullable Object[] parts) {
    if (keyStruct == null) {
      return parts.length == 0 ? null : parts[0];
    }
    return keyStruct.putAll(keyStruct.create(), 0, parts);
  }

  /** Null for a row that is marked as deleted. */
  public @Nullable Struct value(@Nullable Object[] row) {
    Object mark = deletedColumn < 0 ? null : row[deletedColumn];
    if (mark != null && meansDeleted.test(mark)) {
      return null;
    }
    Struct struct = value.create();
    for (int i = value.schema().fields().size() - 1; i >= 0; i--) {
      value.put(struct, i, row[i]);
    }
    return struct;
  }

  private static Schema struct(
      SourceTable table, RecordOptions options, @Nullable String name, List<Integer> columns) {
    SchemaBuilder struct = SchemaBuilder.struct().name(name);
    for (int column : columns) {
      if (struct.field(table.name(column)) != null) {
        throw new OptionException(
            TableSelection.QUERY,
            "it has two columns " + Names.quote(table.name(column)) + "; rename one with AS");
      }
      Schema optional = options.columnTypes().reader(table, column).readFunction().schema();
      struct.field(
          table.name(column), table.isOptional(column) ? optional : StructShape.required(optional));
    }
    return struct.build();
  }

  private static Predicate<Object> softDeleteTest(
      SourceTable table, RecordOptions options, int column) {
    Schema schema = options.columnTypes().reader(table, column).readFunction().schema();
    if (!options.softDeleteValues().isEmpty()) {
      Coercion text = Scalars.TEXT.from(schema);
      return mark ->
          options
                  .softDeleteValues()
                  .contains(((String) text.apply(mark)).strip().toLowerCase(Locale.ROOT))
              || (mark instanceof Boolean flag
                  && options.softDeleteValues().contains(flag ? "1" : "0"));
    }
    return switch (ConnectType.of(table.readable().schema(column)).sqlType()) {
      case BOOLEAN, SMALLINT, INTEGER, BIGINT, DECIMAL, REAL, DOUBLE ->
          mark -> mark instanceof Boolean flag ? flag : Numbers.toDecimal(mark).signum() != 0;
      case DATE, TIMESTAMP, TIMESTAMP_WITH_ZONE -> mark -> true;
      default ->
          throw new OptionException(
              RecordOptions.DELETED_VALUES,
              table.describeColumn(column)
                  + " is a "
                  + table.resultColumn(column).type()
                  + "; list the values that mean deleted");
    };
  }
}
