package io.tenon.connect.clickhouse.table;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.clickhouse.config.ClickHouseSinkOptions;
import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.clickhouse.types.ColumnType;
import io.tenon.connect.clickhouse.types.ColumnTypes;
import io.tenon.connect.clickhouse.types.ServerTypes;
import io.tenon.connect.clickhouse.types.TimeRules;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.ValueType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A table as the pipeline sees it. The stored columns come first. After them comes one virtual
 * column for each flattened Nested structure, which takes an array of objects.
 *
 * @param types each column's type, or null where the sink cannot write the type
 * @param nested for each virtual column, the stored columns that it fills
 */
public record ClickHouseTable(
    TableMetadata stored,
    Table table,
    List<@Nullable ColumnType> types,
    Map<Integer, List<Integer>> nested,
    StorageLayout layout) {

  public static ClickHouseTable of(
      TableMetadata stored,
      ClickHouseSinkOptions options,
      ServerTypes server,
      StorageLayout layout) {
    List<TableMetadata.Field> fields = new ArrayList<>(stored.columns());
    Map<Integer, List<Integer>> nested = new HashMap<>();
    nestedGroups(stored)
        .forEach(
            (name, members) -> {
              nested.put(fields.size(), members);
              fields.add(
                  new TableMetadata.Field(name, nestedType(stored, name, members), "", "", ""));
            });
    List<@Nullable ColumnType> types = new ArrayList<>();
    List<Column> columns = new ArrayList<>();
    for (TableMetadata.Field field : fields) {
      ColumnType type = typesFor(field.name(), options, server).of(field.type()).orElse(null);
      types.add(type);
      columns.add(column(stored, field, type, options));
    }
    ReplacingMergeTree replacement = replacement(stored, options);
    List<Integer> key = replacement == null ? List.of() : replacement.key();
    Table table =
        new Table(
            stored.name().toString(),
            stored.version(),
            columns,
            key,
            List.of(Set.copyOf(key)),
            false,
            true,
            Set.of(),
            replacement == null ? null : replacement.versioning());
    return new ClickHouseTable(stored, table, types, nested, layout);
  }

  static ColumnTypes typesFor(String column, ClickHouseSinkOptions options, ServerTypes server) {
    return new ColumnTypes(
        server,
        new TimeRules(
            options.temporals().forColumn(column),
            options.usesColumnUnit(),
            options.timeFormats().get(column),
            options.truncatesTimes()),
        options.sink().values().rounding(),
        options.sink().ignoresUnknownFields(),
        options.srid());
  }

  /**
   * If only change events are upserted, a table that cannot take upserts can still take plain
   * inserts.
   */
  private static @Nullable ReplacingMergeTree replacement(
      TableMetadata stored, ClickHouseSinkOptions options) {
    try {
      return ReplacingMergeTree.of(stored, options);
    } catch (MisconfigurationException e) {
      if (options.sink().upserts()) {
        throw e;
      }
      return null;
    }
  }

  public ClickHouseTable with(StorageLayout fresh) {
    return new ClickHouseTable(stored, table, types, nested, fresh);
  }

  /** Equal for two versions of a table only if the server refuses the same rows in both. */
  public String checksDigest() {
    Sharding sharding = layout.sharding();
    return Integer.toHexString(
        (stored.checksDigest() + (sharding == null ? "" : sharding.version())).hashCode());
  }

  public static String cannotWrite(TableMetadata stored, TableMetadata.Field field) {
    return "the sink cannot write the type "
        + field.type()
        + " of column "
        + Names.quote(field.name())
        + " in "
        + stored.name()
        + "; change the type, or leave the column out with field.exclude.list";
  }

  private static Column column(
      TableMetadata stored,
      TableMetadata.Field field,
      @Nullable ColumnType type,
      ClickHouseSinkOptions options) {
    if (type == null) {
      ValueType refusal =
          source -> {
            throw new MisconfigurationException(cannotWrite(stored, field));
          };
      return new Column(
          field.name(), refusal, false, true, field.computed(), true, Column.Category.OTHER);
    }
    Column.OnNull refusal =
        options.connection().isEnabled("input_format_null_as_default")
            ? Column.OnNull.OMIT
            : Column.OnNull.REFUSE;
    return new Column(
        field.name(),
        type.values(),
        type.takesNull(),
        !field.kind().isEmpty(),
        field.computed(),
        true,
        Column.Category.OTHER,
        type.takesNull() ? Column.OnNull.SEND : refusal);
  }

  /** The server stores {@code n Nested(a T)} as {@code n.a Array(T)}. */
  private static Map<String, List<Integer>> nestedGroups(TableMetadata stored) {
    Map<String, List<Integer>> groups = new LinkedHashMap<>();
    for (int i = 0; i < stored.columns().size(); i++) {
      TableMetadata.Field field = stored.columns().get(i);
      int dot = field.name().indexOf('.');
      if (dot > 0 && field.type().startsWith("Array(") && !field.computed()) {
        groups.computeIfAbsent(field.name().substring(0, dot), name -> new ArrayList<>()).add(i);
      }
    }
    groups.keySet().removeAll(stored.columnNames());
    groups
        .values()
        .removeIf(
            members -> members.stream().anyMatch(i -> !stored.columns().get(i).kind().isEmpty()));
    return groups;
  }

  private static String nestedType(TableMetadata stored, String name, List<Integer> members) {
    return members.stream()
        .map(stored.columns()::get)
        .map(
            field ->
                ClickHouseSyntax.name(field.name().substring(name.length() + 1))
                    + " "
                    + ClickHouseSyntax.arguments(field.type()).get(0))
        .collect(joining(", ", "Nested(", ")"));
  }
}
