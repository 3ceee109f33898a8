package io.tenon.connect.clickhouse.sink;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.clickhouse.connection.Sql;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A subquery for those rows of an insert that the table lacks. A row counts as stored if some row
 * equals it in each column that is sure to read back as it was sent, so doubt never adds a repeat.
 */
final class MissingRows {
  /** A codec may round a float, and the server may reorder a map or JSON. */
  private static final Pattern EXACT_TYPE =
      Pattern.compile(
          "((LowCardinality|Nullable|Array)\\()*"
              + "(U?Int|Decimal|Date|Time|String|FixedString|UUID|Enum|Bool|IPv).*",
          Pattern.DOTALL);

  private static final String BATCH = "__tenon_batch";
  private static final String SENT = "__tenon_sent";
  private static final String STORED = "__tenon_stored";

  private MissingRows() {}

  static boolean canCompare(StoredTable.Field field) {
    return !field.kind().equals("EPHEMERAL") && EXACT_TYPE.matcher(field.type()).matches();
  }

  /**
   * The input can be read only once, so it is gathered into an array first.
   *
   * @param names of the input's columns
   * @param compared the table's columns to compare, by their names in the input
   */
  static String sql(
      StoredTable table,
      String input,
      List<String> names,
      Map<String, StoredTable.Field> compared) {
    String sentDigest = digest(String.join(", ", compared.keySet()));
    String storedDigest =
        digest(compared.values().stream().map(MissingRows::stored).collect(joining(", ")));
    StringBuilder matches = new StringBuilder(isAmong(storedDigest, sentDigest));
    List<String> indexed = Sql.names(table.sortingKey() + " " + table.partitionKey());
    compared.forEach(
        (name, field) -> {
          // This only lets the server use its index. IN would not match a null.
          if (indexed.contains(field.name()) && !field.type().matches(".*(Nullable|Array).*")) {
            matches.append(" AND ").append(isAmong(stored(field), name));
          }
        });
    String unpacked =
        IntStream.range(0, names.size())
            .mapToObj(i -> "tupleElement(__tenon_row, " + (i + 1) + ") AS " + names.get(i))
            .collect(joining(", "));
    return ("(WITH (SELECT groupArray(tuple(*)) FROM %3$s) AS %1$s, %2$s AS (SELECT %4$s FROM"
            + " (SELECT arrayJoin(%1$s) AS __tenon_row)) SELECT * FROM %2$s WHERE %5$s NOT IN"
            + " (SELECT %6$s FROM %7$s AS %8$s WHERE %9$s) AND %10$s)")
        .formatted(
            BATCH,
            SENT,
            input,
            unpacked,
            sentDigest,
            storedDigest,
            table.name().sql(),
            STORED,
            matches,
            seesEveryRow(table.name()));
  }

  /** A row policy or a lightweight delete makes the count less than what the parts hold. */
  private static String seesEveryRow(QualifiedName table) {
    return ("throwIf((SELECT total_rows FROM system.tables WHERE database = %s AND name = %s) >"
            + " (SELECT count() FROM %s), 'some rows are hidden') = 0")
        .formatted(Sql.literal(table.database()), Sql.literal(table.table()), table.sql());
  }

  private static String isAmong(String stored, String sent) {
    return stored + " IN (SELECT " + sent + " FROM " + SENT + ")";
  }

  private static String stored(StoredTable.Field field) {
    return STORED + "." + Sql.name(field.name());
  }

  private static String digest(String columns) {
    return "sipHash128(formatRow('RowBinary', " + columns + "))";
  }
}
