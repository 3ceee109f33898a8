package io.tenon.connect.clickhouse.insert;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.clickhouse.connection.ClickHouseErrorClassifier;
import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.clickhouse.table.ClickHouseTable;
import io.tenon.connect.clickhouse.table.ClickHouseTableName;
import io.tenon.connect.clickhouse.table.Sharding;
import io.tenon.connect.clickhouse.table.StorageTable;
import io.tenon.connect.clickhouse.table.TableMetadata;
import io.tenon.connect.clickhouse.types.ReadBack;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Builds a subquery that selects those rows of an insert in doubt that the table lacks. The search
 * and the insert of its result are one fenced statement.
 *
 * <p>An insert commits one part for each partition and shard, and each part is atomic. So the
 * subquery decides part by part:
 *
 * <ol>
 *   <li>Compute a digest of each row that was sent, and the part that the row belongs to.
 *   <li>Count each digest among the sent rows, and among the table's rows in parts above the block
 *       number watermark.
 *   <li>Call a part missing if the table has any of its rows fewer times than the insert does.
 *   <li>Select all rows of the missing parts.
 * </ol>
 *
 * <p>Equal rows from other records could hide a loss, and rows that were changed or are hidden
 * could cause a duplicate. So the subquery fails with {@link ClickHouseErrorClassifier#UNDECIDED}
 * unless its {@link Premises} make the answer conclusive for every part.
 */
public final class MissingRowsQuery {
  /** The input can be read only once, so it is gathered into an array first. */
  private static final String QUERY =
      """
      (WITH (SELECT groupArray(tuple(*)) FROM $input) AS __tenon_batch,
      __tenon_sent AS (WITH $aliases SELECT $names, $sentDigest AS __tenon_digest,
          sipHash128(toString(tuple($part))) AS __tenon_part, $expired AS __tenon_expired
        FROM (SELECT $unpacked FROM (SELECT arrayJoin(__tenon_batch) AS __tenon_row))),
      __tenon_counts AS (SELECT __tenon_digest, sum(__tenon_in) AS __tenon_wanted,
          sum(1 - __tenon_in) AS __tenon_found, max(__tenon_expired) AS __tenon_old,
          groupUniqArrayIf(__tenon_part, __tenon_in) AS __tenon_parts
        FROM (SELECT __tenon_digest, __tenon_part, __tenon_expired, 1 AS __tenon_in FROM __tenon_sent
          UNION ALL SELECT $storedDigest, sipHash128(''), 0, 0 FROM $recent AND $matches)
        GROUP BY __tenon_digest),
      __tenon_verdicts AS (SELECT arrayJoin(__tenon_parts) AS __tenon_each,
          countIf(NOT __tenon_old) AS __tenon_live,
          countIf(NOT __tenon_old AND __tenon_found < __tenon_wanted) AS __tenon_lacking,
          countIf(NOT __tenon_old AND __tenon_found = __tenon_wanted) AS __tenon_exact,
          countIf(__tenon_found < __tenon_wanted AND length(__tenon_parts) > 1) AS __tenon_split,
          countIf(__tenon_old AND __tenon_found > 0) AS __tenon_unexpired
        FROM __tenon_counts GROUP BY __tenon_each),
      (SELECT groupArrayIf(__tenon_each, __tenon_lacking > 0 OR __tenon_live + __tenon_unexpired = 0)
        FROM __tenon_verdicts WHERE $guards = 0) AS __tenon_missing
      SELECT $names FROM __tenon_sent WHERE has(__tenon_missing, __tenon_part))\
      """;

  private static final Pattern PLACEHOLDER = Pattern.compile("\\$(\\w+)");
  private static final String STORED = "__tenon_stored";
  private static final int SAMPLE_ROWS = 100_000;

  private final ClickHouseTable table;
  private final Map<String, TableMetadata.Field> compared = new LinkedHashMap<>();
  private final Premises premises;

  /**
   * What is known from outside the search, which decides how far its result can be trusted.
   *
   * @param afterBlock no part that ends at or before this block number has rows of the insert
   * @param rows how many rows the table's parts were just seen to hold, including rows that a row
   *     policy hides
   * @param absenceIsProof whether a row that is not found was never stored, in the table or behind
   *     its views
   * @param viewsHaveFoundRows whether the tables behind views have every row that is found in the
   *     table
   * @param grewByInsert whether the table has gained as many rows as the insert has, while no other
   *     task wrote to it
   */
  public record Premises(
      long afterBlock,
      long rows,
      boolean absenceIsProof,
      boolean viewsHaveFoundRows,
      boolean grewByInsert) {
    /**
     * Premises under which the subquery selects all of the rows, or fails if it finds any stored.
     */
    public Premises forAbsenceOnly() {
      return new Premises(afterBlock, rows, absenceIsProof, false, false);
    }
  }

  public MissingRowsQuery(InsertRequest request, Premises premises) {
    this.premises = premises;
    table = request.table();
    request.completeColumns().entrySet().stream()
        .filter(column -> readsBackAsSent(column.getValue()))
        .forEach(column -> compared.put(column.getKey(), column.getValue()));
  }

  public boolean hasColumnsToCompare() {
    return !compared.isEmpty();
  }

  /**
   * The subquery, which has the same columns as the input.
   *
   * @param names the names of the input's columns
   * @param aliases expressions that compute each of the table's columns from the input's
   * @param fence must be true for any row to be stored, and for the search's result to count
   */
  String sql(String input, List<String> names, String aliases, String fence) {
    String unpacked =
        IntStream.range(0, names.size())
            .mapToObj(i -> "tupleElement(__tenon_row, " + (i + 1) + ") AS " + names.get(i))
            .collect(joining(", "));
    String guards =
        ClickHouseSyntax.requireFence(fence)
            + " + "
            + ClickHouseSyntax.failIf(
                "(" + fence + ") AND NOT " + isConclusiveSql(),
                "undecided",
                ClickHouseErrorClassifier.UNDECIDED);
    Map<String, String> values =
        Map.ofEntries(
            Map.entry("input", input),
            Map.entry("aliases", aliases),
            Map.entry("names", String.join(", ", names)),
            Map.entry("unpacked", unpacked),
            Map.entry("sentDigest", digest(false)),
            Map.entry("storedDigest", digest(true)),
            Map.entry("part", partIdSql()),
            Map.entry("expired", isExpiredSql()),
            Map.entry("recent", candidateRowsSql()),
            Map.entry("matches", matchesSentSql()),
            Map.entry("guards", guards));
    return PLACEHOLDER
        .matcher(QUERY)
        .replaceAll(name -> Matcher.quoteReplacement(values.getOrDefault(name.group(1), "")));
  }

  /**
   * A condition that is true if the verdict on one part is conclusive. Rows that are found might be
   * equal rows of other records. That is ruled out if the table grew by exactly the insert's size,
   * or if its recent rows hardly ever repeat.
   */
  private String isConclusiveSql() {
    String distinct =
        "(SELECT uniqExact(__tenon_sample) >= 0.99 * count() FROM (SELECT %s AS __tenon_sample FROM %s LIMIT %s))"
            .formatted(digest(true), candidateRowsSql(), SAMPLE_ROWS);
    String stored =
        !premises.viewsHaveFoundRows
            ? "0"
            : premises.grewByInsert ? "1" : "__tenon_exact + __tenon_unexpired > 0 AND " + distinct;
    String missing = premises.absenceIsProof ? "__tenon_split = 0 AND " + seesEveryRowSql() : "0";
    // A part whose rows have all expired may be sent again, because the rows only expire again.
    boolean expiryRemoves =
        !table.layout().hasViews()
            && storage().ttlRules().stream()
                .noneMatch(rule -> rule.matches("(?s).* (WHERE|GROUP BY) .*"));
    return "multiIf(__tenon_lacking > 0, %s, __tenon_live + __tenon_unexpired > 0, %s, %s)"
        .formatted(missing, stored, expiryRemoves ? "1" : "0");
  }

  /**
   * A condition that is false if a row policy hides rows, which makes the count lower than the
   * parts' total.
   */
  private String seesEveryRowSql() {
    ClickHouseTableName name = table.stored().name();
    return ("least(%1$s, ifNull((SELECT total_rows FROM system.tables WHERE database = %2$s AND"
            + " name = %3$s AND engine != 'Distributed'), %1$s)) <= (SELECT count() FROM %4$s)")
        .formatted(
            premises.rows,
            ClickHouseSyntax.literal(name.database()),
            ClickHouseSyntax.literal(name.table()),
            name.sql());
  }

  /** Expressions that identify a row's part within one insert: its shard and its partition. */
  private String partIdSql() {
    Sharding sharding = table.layout().sharding();
    String partition = storage().partitionKey();
    return (sharding == null ? "0" : sharding.shardSql())
        + (partition.isEmpty() ? "" : ", " + partition);
  }

  /** Whether a row has expired or soon will. Such a row may be absent even though it was stored. */
  private String isExpiredSql() {
    List<String> rules = new ArrayList<>(List.of("0"));
    for (String rule : storage().ttlRules()) {
      String time = rule.replaceFirst("(?s) (DELETE|WHERE|GROUP BY)\\b.*", "");
      rules.add("toDateTime(" + time + ") <= now() + 300");
      if (rule.contains(" GROUP BY ")) {
        // A GROUP BY rule comes last, and the items after it are its own keys and assignments.
        break;
      }
    }
    return "toUInt8(" + String.join(" OR ", rules) + ")";
  }

  /**
   * A table and a WHERE clause for the parts that may hold the insert's rows. The caller may append
   * further conditions.
   */
  private String candidateRowsSql() {
    return table.stored().name().sql()
        + " AS "
        + STORED
        + " WHERE "
        + (premises.afterBlock > 0
            ? "toInt64(splitByChar('_', _part)[3]) > " + premises.afterBlock
            : "1");
  }

  private String matchesSentSql() {
    StringBuilder matches = new StringBuilder(isAmong(digest(true), "__tenon_digest"));
    List<String> indexed =
        ClickHouseSyntax.names(storage().sortingKey() + " " + storage().partitionKey());
    compared.forEach(
        (name, field) -> {
          // This condition only lets the server use its index. It skips some types, because IN
          // would not match a null or a NaN.
          if (indexed.contains(field.name())
              && !field
                  .type()
                  .matches(".*(Nullable|Array|Float|Tuple|Variant|Dynamic|Point|Geometry).*")) {
            matches.append(" AND ").append(isAmong(stored(field), name));
          }
        });
    return matches.toString();
  }

  private String isAmong(String stored, String sent) {
    return stored
        + (table.layout().sharding() == null ? "" : " GLOBAL")
        + " IN (SELECT "
        + sent
        + " FROM __tenon_sent)";
  }

  /** A hash of a row's compared columns. */
  private String digest(boolean ofStored) {
    return compared.entrySet().stream()
        .map(
            column ->
                ReadBack.stablePart(
                    column.getValue().type(),
                    ofStored ? stored(column.getValue()) : column.getKey()))
        .collect(joining(", ", "sipHash128(formatRow('RowBinary', ", "))"));
  }

  private boolean readsBackAsSent(TableMetadata.Field field) {
    return !field.kind().equals("EPHEMERAL")
        && ReadBack.stablePart(field.type(), field.name()) != null
        && table.layout().direct().stream()
            .map(StorageTable::table)
            .allMatch(
                each ->
                    !each.altersValuesOf(field)
                        && each.columns().stream()
                            .anyMatch(
                                own ->
                                    own.name().equals(field.name())
                                        && own.type().equals(field.type())));
  }

  private TableMetadata storage() {
    return table.layout().direct().get(0).table();
  }

  private static String stored(TableMetadata.Field field) {
    return STORED + "." + ClickHouseSyntax.name(field.name());
  }
}
