package io.tenon.connect.clickhouse.sink;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.clickhouse.connection.Sql;
import io.tenon.connect.clickhouse.types.ColumnType;
import io.tenon.connect.clickhouse.types.RowBinary;
import io.tenon.connect.core.table.Insert;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The statement and the body of one insert.
 *
 * <p>Plain rows go straight into the table, and the server checks the header's types against it.
 * Rows that need a condition, or a default in some rows only, go through {@code input()}. That
 * casts without a check, so its condition also holds the table to the version that was described.
 */
final class InsertRequest {
  private static final int SAMPLE_ROWS = 1000;
  private static final String VALUE = "__tenon_value_";
  private static final String USES_DEFAULT = "__tenon_default_";

  private final Description table;
  private final List<StoredTable.Field> fields;
  private final int[] columns;
  private final BitSet partial;
  private final @Nullable String condition;

  /** The condition, if there is one, must be true for anything to be stored. */
  InsertRequest(Description table, BitSet wanted, BitSet partial, @Nullable String condition) {
    this.table = table;
    this.partial = partial;
    fields = table.stored().columns();
    BitSet stored = wanted.get(0, fields.size());
    table
        .nested()
        .forEach(
            (column, members) ->
                members.stream().filter(member -> wanted.get(column)).forEach(stored::set));
    columns = stored.stream().toArray();
    String unchanged =
        SystemTables.versionSql(table.stored().name())
            + " = "
            + Sql.literal(table.stored().version());
    this.condition =
        condition != null ? unchanged + " AND " + condition : partial.isEmpty() ? null : unchanged;
  }

  Description table() {
    return table;
  }

  /** What stands between {@code INSERT INTO} and {@code FORMAT}. */
  String into() {
    return into(input());
  }

  /**
   * Like {@link #into()}, for just the rows that the table lacks, if it can tell which they are.
   */
  Optional<String> intoWhereMissing() {
    Map<String, StoredTable.Field> compared = new LinkedHashMap<>();
    IntStream.of(columns)
        .filter(column -> !partial.get(column) && MissingRows.canCompare(fields.get(column)))
        .forEach(column -> compared.put(VALUE + column, fields.get(column)));
    return compared.isEmpty() || !table.stored().keepsRowsAsSent()
        ? Optional.empty()
        : Optional.of(
            into(
                MissingRows.sql(
                    table.stored(), input(), List.copyOf(header().keySet()), compared)));
  }

  private String input() {
    String structure =
        header().entrySet().stream()
            .map(entry -> entry.getKey() + " " + entry.getValue())
            .collect(joining(", "));
    return "input(" + Sql.literal(structure) + ")";
  }

  private String into(String source) {
    String into =
        table.stored().name().sql()
            + " ("
            + each(column -> Sql.name(fields.get(column).name()))
            + ")";
    if (condition == null) {
      return into;
    }
    String select =
        partial.isEmpty()
            ? " SELECT *"
            : " WITH "
                + aliases()
                + " SELECT "
                + each(column -> Sql.name(fields.get(column).name()));
    return into
        + select
        + " FROM "
        + source
        + " WHERE throwIf(NOT ("
        + condition
        + "), 'superseded') = 0";
  }

  ByteBuffer body(List<@Nullable Object[]> rows) {
    RowBinary out = new RowBinary();
    Map<String, String> header = header();
    out.length(header.size());
    header.keySet().forEach(out::text);
    header.values().forEach(out::text);
    ColumnType[] types =
        IntStream.of(columns).mapToObj(table.types()::get).toArray(ColumnType[]::new);
    int[] marked = partial.stream().toArray();
    int written = 0;
    for (@Nullable Object[] row : rows) {
      if (written++ == SAMPLE_ROWS) {
        // Each doubling would be an array so large that it sets the collector off.
        out.expect(1.1 * rows.size() / SAMPLE_ROWS);
      }
      if (!table.nested().isEmpty()) {
        table.nested().forEach((column, members) -> spread(row, column, members));
      }
      for (int i = 0; i < columns.length; i++) {
        Object value = row[columns[i]];
        types[i].write(Insert.isDefault(value) ? null : value, out);
      }
      for (int column : marked) {
        out.flag(Insert.isDefault(row[column]));
      }
    }
    return out.contents();
  }

  /** Names and types. */
  private Map<String, String> header() {
    Map<String, String> header = new LinkedHashMap<>();
    for (int column : columns) {
      header.put(
          condition == null ? fields.get(column).name() : VALUE + column,
          fields.get(column).type());
    }
    partial.stream().forEach(column -> header.put(USES_DEFAULT + column, "UInt8"));
    return header;
  }

  /** Every column under its own name, since a default may be computed from others. */
  private String aliases() {
    StringJoiner aliases = new StringJoiner(", ");
    for (int column = 0; column < fields.size(); column++) {
      StoredTable.Field field = fields.get(column);
      String type = Sql.literal(field.type());
      String fallback =
          field.expression().isEmpty()
              ? "defaultValueOfTypeName(" + type + ")"
              : "CAST(" + field.expression() + ", " + type + ")";
      String value =
          Arrays.binarySearch(columns, column) < 0
              ? fallback
              : partial.get(column)
                  ? "if(" + USES_DEFAULT + column + ", " + fallback + ", " + VALUE + column + ")"
                  : VALUE + column;
      aliases.add(value + " AS " + Sql.name(field.name()));
    }
    return aliases.toString();
  }

  private String each(IntFunction<String> text) {
    return IntStream.of(columns).mapToObj(text).collect(joining(", "));
  }

  private static void spread(@Nullable Object[] row, int column, List<Integer> members) {
    if (row[column] instanceof List<?> tuples) {
      for (int i = 0; i < members.size(); i++) {
        int element = i;
        row[members.get(i)] = tuples.stream().map(tuple -> ((List<?>) tuple).get(element)).toList();
      }
    }
  }
}
