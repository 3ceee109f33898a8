package io.tenon.connect.clickhouse.insert;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.clickhouse.table.ClickHouseTable;
import io.tenon.connect.clickhouse.table.Sharding;
import io.tenon.connect.clickhouse.table.SystemTables;
import io.tenon.connect.clickhouse.table.TableMetadata;
import io.tenon.connect.clickhouse.types.ColumnType;
import io.tenon.connect.clickhouse.types.RowBinary;
import io.tenon.connect.core.store.Insert;
import io.tenon.connect.core.store.LazyRows;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.zip.Checksum;
import org.jspecify.annotations.Nullable;

/**
 * Builds the statement and the body of one insert.
 *
 * <p>Plain rows go straight into the table, and the server checks the types in the body's header
 * against the table. Rows that need a condition, or that use a column's default in only some rows,
 * go through {@code input()}. That function casts values without a check, so the statement's
 * condition also requires the table to have the version that was described.
 */
public final class InsertRequest {
  private static final int SAMPLE_ROWS = 1000;
  private static final String VALUE = "__tenon_value_";
  private static final String USES_DEFAULT = "__tenon_default_";

  private final ClickHouseTable table;
  private final List<TableMetadata.Field> fields;
  private final int[] columns;
  private final BitSet partial;
  private final BitSet wanted;
  private final @Nullable String fence;
  private final boolean usesInput;

  /**
   * Plans the statement.
   *
   * @param wanted the columns to write
   * @param partial those of the columns in which some rows use the default
   * @param fence a condition that must be true for any row to be stored, or null
   */
  public InsertRequest(
      ClickHouseTable table, BitSet wanted, BitSet partial, @Nullable String fence) {
    this.wanted = wanted;
    this.fence = fence;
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
    usesInput = fence != null || !partial.isEmpty() || !shardChecks().isEmpty();
  }

  /**
   * The same request under another fence. If this request has a fence too, both take the same body.
   */
  public InsertRequest fencedBy(String condition) {
    return new InsertRequest(table, wanted, partial, condition);
  }

  InsertRequest withoutFence() {
    return new InsertRequest(table, wanted, partial, null);
  }

  public ClickHouseTable table() {
    return table;
  }

  /** The statement's text between {@code INSERT INTO} and {@code FORMAT}. */
  public String into() {
    if (!usesInput) {
      return target();
    }
    List<String> guards = new ArrayList<>(shardChecks());
    guards.add(ClickHouseSyntax.requireFence(condition()));
    return into(input() + " WHERE " + String.join(" + ", guards) + " = 0");
  }

  /**
   * Like {@link #into()}, but only evaluates these checks on each row, and stores nothing. The
   * request must have a fence so that it uses {@code input()}, but the fence is not checked.
   */
  String intoCheckingOnly(List<String> checks) {
    return select(input() + " WHERE " + String.join(" + ", checks) + " = 1", true);
  }

  /** Like {@link #into()}, but stores only the rows that the search finds missing. */
  public String intoWhereMissing(MissingRowsQuery search) {
    List<String> guards = new ArrayList<>(shardChecks());
    guards.add("0");
    return into(
        search.sql(input(), List.copyOf(header().keySet()), aliases(), condition())
            + " WHERE "
            + String.join(" + ", guards)
            + " = 0");
  }

  /** The columns for which every row has a value, by their names in {@code input()}. */
  Map<String, TableMetadata.Field> completeColumns() {
    Map<String, TableMetadata.Field> complete = new LinkedHashMap<>();
    IntStream.of(columns)
        .filter(column -> !partial.get(column))
        .forEach(column -> complete.put(VALUE + column, fields.get(column)));
    return complete;
  }

  private String condition() {
    return SystemTables.versionSql(table.stored().name())
        + " = "
        + ClickHouseSyntax.literal(table.stored().version())
        + (fence == null ? "" : " AND " + fence);
  }

  /**
   * Shards store their rows independently, so the statement checks every shard's constraints before
   * it sends a row to any shard.
   */
  private List<String> shardChecks() {
    Sharding sharding = table.layout().sharding();
    return sharding == null ? List.of() : sharding.checks(table.stored());
  }

  private String input() {
    String structure =
        header().entrySet().stream()
            .map(entry -> entry.getKey() + " " + entry.getValue())
            .collect(joining(", "));
    return "input(" + ClickHouseSyntax.literal(structure) + ")";
  }

  private String target() {
    return table.stored().name().sql() + " (" + names() + ")";
  }

  private String into(String source) {
    return select(source, !partial.isEmpty() || !shardChecks().isEmpty());
  }

  private String select(String source, boolean named) {
    return target()
        + (named ? " WITH " + aliases() + " SELECT " + names() : " SELECT *")
        + " FROM "
        + source;
  }

  private String names() {
    return IntStream.of(columns)
        .mapToObj(column -> ClickHouseSyntax.name(fields.get(column).name()))
        .collect(joining(", "));
  }

  ByteBuffer body(LazyRows rows) {
    return body(rows, null);
  }

  /**
   * Encodes the rows, and adds each row's values to the checksum that is given for the row's index.
   * Nulls and defaults are left out of checksums, so that a checksum depends neither on which other
   * rows share the insert nor on columns that the records lack.
   */
  public ByteBuffer body(LazyRows rows, @Nullable IntFunction<Checksum> checksums) {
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
        // Grow the buffer once. Each doubling would allocate an array large enough to trigger a
        // garbage collection.
        out.reserve(1.1 * rows.size() / SAMPLE_ROWS);
      }
      if (!table.nested().isEmpty()) {
        table.nested().forEach((column, members) -> flattenNested(row, column, members));
      }
      write(row, types, out, checksums == null ? null : checksums.apply(written - 1));
      for (int column : marked) {
        out.flag(Insert.isDefault(row[column]));
      }
    }
    return out.contents();
  }

  private void write(
      @Nullable Object[] row, ColumnType[] types, RowBinary out, @Nullable Checksum checksum) {
    int start = out.size();
    for (int i = 0; i < columns.length; i++) {
      Object value = row[columns[i]];
      if (value != null && !Insert.isDefault(value)) {
        types[i].write(value, out);
        continue;
      }
      if (checksum != null) {
        out.addTo(checksum, start);
      }
      types[i].write(null, out);
      start = out.size();
    }
    if (checksum != null) {
      out.addTo(checksum, start);
    }
  }

  /** The type of each column in the body, by name. */
  private Map<String, String> header() {
    Map<String, String> header = new LinkedHashMap<>();
    for (int column : columns) {
      header.put(usesInput ? VALUE + column : fields.get(column).name(), fields.get(column).type());
    }
    partial.stream().forEach(column -> header.put(USES_DEFAULT + column, "UInt8"));
    return header;
  }

  /**
   * An alias for every column under its own name, because a default may be computed from other
   * columns.
   */
  private String aliases() {
    StringJoiner aliases = new StringJoiner(", ");
    List<TableMetadata.Field> all = new ArrayList<>(fields);
    Sharding sharding = table.layout().sharding();
    if (sharding != null) {
      all.addAll(sharding.shardOnlyColumns(table.stored()));
    }
    for (int column = 0; column < all.size(); column++) {
      TableMetadata.Field field = all.get(column);
      String type = ClickHouseSyntax.literal(field.type());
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
      aliases.add(value + " AS " + ClickHouseSyntax.name(field.name()));
    }
    return aliases.toString();
  }

  private static void flattenNested(@Nullable Object[] row, int column, List<Integer> members) {
    if (row[column] instanceof List<?> tuples) {
      for (int i = 0; i < members.size(); i++) {
        int element = i;
        row[members.get(i)] = tuples.stream().map(tuple -> ((List<?>) tuple).get(element)).toList();
      }
    }
  }
}
