package io.tenon.connect.clickhouse.sink;

import static io.tenon.connect.clickhouse.sink.ReadBackQueries.inline;
import static io.tenon.connect.clickhouse.sink.ReadBackQueries.name;
import static io.tenon.connect.clickhouse.sink.ReadBackQueries.names;
import static io.tenon.connect.clickhouse.sink.ReadBackQueries.requireReadable;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tenon.connect.clickhouse.config.ServerSettings;
import io.tenon.connect.clickhouse.connection.ClickHouseSession;
import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.clickhouse.state.ClickHouseKeyChanges;
import io.tenon.connect.clickhouse.table.ClickHouseTable;
import io.tenon.connect.clickhouse.table.TableMetadata;
import io.tenon.connect.clickhouse.types.EncodedValue;
import io.tenon.connect.clickhouse.types.RowBinary;
import io.tenon.connect.core.cdc.SourceEvent;
import io.tenon.connect.core.store.SavedValues;
import io.tenon.connect.core.store.StoredRows;
import io.tenon.connect.core.table.Table;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads rows back by key. Keys are sent and values are read as RowBinary, so no value passes
 * through text, and each is inserted again byte for byte.
 */
final class ClickHouseStoredRows implements StoredRows {
  /** The types into which the columns that PostgreSQL can store out of line are copied. */
  private static final Pattern LARGE =
      Pattern.compile(
          "(String|FixedString|Array|Map|Tuple|JSON|Variant|Dynamic|QBit|Geometry|Ring"
              + "|(Multi)?(LineString|Polygon))\\b.*",
          Pattern.DOTALL);

  private static final HexFormat HEX = HexFormat.of().withUpperCase();

  private final ClickHouseKeyChanges keyChanges;
  private final ClickHouseStore store;
  private final ReadBackQueries queries;
  private final ByValue byValue;

  ClickHouseStoredRows(
      ClickHouseSession session,
      ServerSettings settings,
      ClickHouseKeyChanges keyChanges,
      ClickHouseStore store) {
    queries = new ReadBackQueries(session, settings, store);
    byValue = new ClickHouseRowsByValue(session, settings, store, queries);
    this.keyChanges = keyChanges;
    this.store = store;
  }

  @Override
  public ByValue byValue() {
    return byValue;
  }

  @Override
  public BitSet largeColumns(Table table) {
    ClickHouseTable described = store.descriptionOf(table);
    BitSet large = new BitSet();
    for (int i = 0; i < described.stored().columns().size(); i++) {
      TableMetadata.Field field = described.stored().columns().get(i);
      large.set(
          i,
          !field.computed()
              && described.types().get(i) != null
              && LARGE.matcher(bareType(field.type())).matches());
    }
    return large;
  }

  /**
   * The inner query finds each key's highest version from the small columns, so that the large ones
   * are read only for those rows. Of equal versions, the engine keeps the one inserted last.
   */
  @Override
  public List<@Nullable Newest> newest(Table table, List<@Nullable Object[]> keys, BitSet columns) {
    if (keys.isEmpty()) {
      return List.of();
    }
    ClickHouseTable described = store.descriptionOf(table);
    requireReadable(described, columns);
    Table.Versioning versioning = requireNonNull(table.versioning());
    List<Integer> key = versioning.identity();
    List<String> encoded =
        keys.stream().map(row -> HEX.formatHex(queries.encode(described, key, row))).toList();
    String names = names(table, key);
    String version = name(table, versioning.version());
    String from = described.stored().name().sql();
    String wanted =
        "(%s) IN (SELECT * FROM %s)"
            .formatted(names, inline(described, key, String.join("", encoded)));
    String sql =
        "SELECT hex(formatRowNoNewline('RowBinary', %s)), %s, %s%s FROM %s WHERE %s AND (%1$s, %s) IN (SELECT %1$s, max(%7$s) FROM %5$s WHERE %6$s GROUP BY %1$s) ORDER BY toUInt64(splitByChar('_', _part)[3]) DESC, _part_offset DESC LIMIT 1 BY %1$s"
            .formatted(
                names,
                versionAsNumber(described, versioning.version()),
                versioning.deleted() < 0
                    ? "0"
                    : "toUInt8(" + name(table, versioning.deleted()) + ")",
                columns.stream()
                    .mapToObj(column -> ", " + valueOf(described, column))
                    .collect(joining()),
                from,
                wanted,
                version);
    Map<String, Newest> found = new HashMap<>();
    queries.query(table, sql).forEach(row -> found.put(row.get(0), parse(table, row, columns)));
    return encoded.stream().<@Nullable Newest>map(found::get).toList();
  }

  /** As {@link ClickHouseStore#holds}. */
  boolean holds(Table table, @Nullable Object[] row, int column) {
    BitSet read = new BitSet();
    read.set(column);
    Newest stored = newest(table, Collections.singletonList(row), read).get(0);
    if (stored == null || stored.deleted()) {
      return false;
    }
    Object value = row[column];
    if (value == null || !(stored.values()[column] instanceof EncodedValue encoded)) {
      return value == null && stored.values()[column] == null;
    }
    RowBinary out = new RowBinary();
    requireNonNull(store.descriptionOf(table).types().get(column)).writeBare(value, out);
    return Arrays.equals(out.toArray(), encoded.bytes());
  }

  @Override
  public void save(Table table, Map<String, @Nullable Object[]> rows) {
    if (rows.isEmpty()) {
      return;
    }
    ClickHouseTable described = store.descriptionOf(table);
    BitSet large = largeColumns(table);
    Map<String, byte[]> saved = new LinkedHashMap<>();
    RowBinary out = new RowBinary();
    rows.forEach(
        (id, row) -> {
          Map<String, byte[]> values = new LinkedHashMap<>();
          for (int column : large.stream().toArray()) {
            Object value = row[column];
            if (value != null) {
              out.clear();
              requireNonNull(described.types().get(column)).writeBare(value, out);
              values.put(labelOf(described, column), out.toArray());
            }
          }
          saved.put(id, SavedValues.write(values));
        });
    keyChanges.write(table, saved);
  }

  @Override
  public Map<String, Newest> saved(Table table, Collection<String> ids) {
    ClickHouseTable described = store.descriptionOf(table);
    Map<String, Newest> rows = new HashMap<>();
    keyChanges
        .read(table, ids)
        .forEach(
            (id, stored) -> {
              Map<String, byte[]> values = SavedValues.read(stored);
              @Nullable Object[] row = new Object[table.columns().size()];
              for (int column = 0; column < described.stored().columns().size(); column++) {
                byte[] value = values.get(labelOf(described, column));
                row[column] = value == null ? null : new EncodedValue(value);
              }
              rows.put(id, new Newest(0L, false, row, stored.length));
            });
    return rows;
  }

  private static Newest parse(Table table, List<String> row, BitSet columns) {
    @Nullable Object[] values = new Object[table.columns().size()];
    Iterator<String> texts = row.listIterator(3);
    long bytes = 0;
    for (int column : columns.stream().toArray()) {
      String text = texts.next();
      values[column] = text.isEmpty() ? null : new EncodedValue(Base64.getDecoder().decode(text));
      bytes += text.length();
    }
    return new Newest(
        SourceEvent.narrowed(new BigInteger(row.get(1))), row.get(2).equals("1"), values, bytes);
  }

  /** The column's value as RowBinary in base64, or empty text for a null. */
  private static String valueOf(ClickHouseTable table, int column) {
    return "if(isNull(%1$s), '', base64Encode(formatRowNoNewline('RowBinary', assumeNotNull(%1$s))))"
        .formatted(name(table.table(), column));
  }

  /** A date or a time is compared by the number that stores it, as its coerced value is. */
  private static String versionAsNumber(ClickHouseTable table, int column) {
    String type = table.stored().columns().get(column).type();
    String name = name(table.table(), column);
    return "toString("
        + (type.startsWith("DateTime64")
            ? "reinterpretAsInt64(" + name + ")"
            : type.startsWith("Date") ? "toInt64(" + name + ")" : name)
        + ")";
  }

  /** Saved bytes are used only for a column that still has the same name and layout. */
  private static String labelOf(ClickHouseTable table, int column) {
    TableMetadata.Field field = table.stored().columns().get(column);
    return field.name() + " " + bareType(field.type());
  }

  private static String bareType(String type) {
    return type.startsWith("Nullable(") || type.startsWith("LowCardinality(")
        ? bareType(ClickHouseSyntax.arguments(type).get(0))
        : type;
  }
}
