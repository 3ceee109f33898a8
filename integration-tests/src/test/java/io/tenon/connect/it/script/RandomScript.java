package io.tenon.connect.it.script;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * A random script, with the same queries in PostgreSQL's dialect. The same changes are read as a
 * stream and as a table. Queries filter, group, join and window, and each statement may read any
 * earlier result.
 *
 * <p>Every relation has the same columns, so that any query can follow any other: the key {@code
 * k}, the numbers {@code n} and {@code m}, the decimal {@code d} and the text {@code s}. In
 * PostgreSQL a stream also has each row's time {@code t}, and its partition's watermark {@code w}.
 */
final class RandomScript {
  private static final String COLUMNS = "n BIGINT, m BIGINT, d DECIMAL(20,2), s STRING";

  /** The query for PostgreSQL of each result table, by the name of its topic. */
  final Map<String, String> expected = new LinkedHashMap<>();

  final StringBuilder text = new StringBuilder();

  private final Random random;
  private final List<Relation> relations = new ArrayList<>();

  private final boolean isBacklog;

  private record Relation(BothDialects from, boolean isTable, int depth) {}

  /**
   * PostgreSQL has the table's final rows in {@code final_rows}, its history in {@code versions},
   * and the stream's rows in {@code all_rows}. Records with negative keys only move time on.
   *
   * @param isBacklog whether all records are there at the start, so that a stream meets final
   *     tables
   */
  RandomScript(Random random, String topic, int statements, boolean isBacklog) {
    this.random = random;
    this.isBacklog = isBacklog;
    text.append(
        """
        CREATE TABLE upserts (k BIGINT PRIMARY KEY, %1$s) WITH (KAFKA_TOPIC='%2$s', FORMAT='JSON');
        CREATE STREAM events (k BIGINT KEY, %1$s) WITH (KAFKA_TOPIC='%2$s_log', FORMAT='JSON');
        CREATE VIEW final_rows AS SELECT * FROM upserts WHERE k >= 0;
        CREATE VIEW all_rows AS SELECT * FROM events WHERE k >= 0;
        """
            .formatted(COLUMNS, topic));
    relations.add(new Relation(BothDialects.of("final_rows"), true, 0));
    relations.add(new Relation(BothDialects.of("all_rows"), false, 0));
    for (int i = 0; i < statements || expected.isEmpty(); i++) {
      add(topic + "_r" + i);
    }
  }

  private void add(String name) {
    List<Relation> shallow = relations.stream().filter(each -> each.depth < 3).toList();
    Relation input = pick(shallow);
    Relation other = pick(shallow.stream().filter(each -> each.isTable || !input.isTable).toList());
    int kind = random.nextInt(5);
    boolean isTable = kind >= 3 || input.isTable;
    BothDialects where = random.nextBoolean() ? BothDialects.of("TRUE") : condition();
    BothDialects query;
    if (kind == 0) {
      query = projection(input.from, where, !isTable);
    } else if (kind < 3) {
      query = join(input, other);
    } else {
      query =
          input.isTable || random.nextInt(4) == 0
              ? aggregate(input.from, where)
              : windows(input.from, where);
    }
    int depth = 1 + (kind == 1 || kind == 2 ? Math.max(input.depth, other.depth) : input.depth);
    define(name, query, isTable, depth);
  }

  /** Makes the query a subquery of later statements, a view, or a result. */
  private void define(String name, BothDialects query, boolean isTable, int depth) {
    int form = random.nextInt(5);
    if (form > 0) {
      text.append(
          "CREATE %s %s AS %s;\n"
              .formatted(form == 1 ? "VIEW" : isTable ? "TABLE" : "STREAM", name, query.script()));
    }
    if (form > 1 && isTable) {
      expected.put(name, query.postgres());
    }
    relations.add(
        new Relation(
            new BothDialects(
                form == 0 ? "(" + query.script() + ")" : name, "(" + query.postgres() + ")"),
            isTable,
            depth));
  }

  private BothDialects join(Relation left, Relation right) {
    RandomJoins joins = new RandomJoins(random, left.from);
    if (left.isTable) {
      return joins.ofTables(right.from);
    } else if (!right.isTable) {
      return joins.ofStreams(right.from);
    }
    return isBacklog && random.nextBoolean() ? joins.ofStreamAndTable(right.from) : joins.asOf();
  }

  /** The windows are grouped again, under a key made of their own key and their start. */
  private BothDialects windows(BothDialects from, BothDialects where) {
    BothDialects key = key();
    BothDialects items = aggregates();
    BothDialects rows = new RandomWindows(random).query(key, items, from, where);
    return BothDialects.format(
        "SELECT k + 100 * ws AS k, MIN(n) AS n, MAX(COALESCE(m, 0) + we) AS m, MIN(d) AS d, MAX(s)"
            + " AS s FROM (%s) w GROUP BY k + 100 * ws",
        rows);
  }

  private BothDialects projection(BothDialects from, BothDialects where, boolean isStream) {
    BothDialects m =
        isStream && random.nextBoolean()
            ? BothDialects.format(
                "EXPLODE(ARRAY[%s, %s])", "UNNEST(ARRAY[%s, %s])", number(), number())
            : value();
    return BothDialects.format(
        "SELECT k, %s AS n, %s AS m, d, %s AS s%s FROM %s q WHERE %s",
        value(), m, text(), new BothDialects("", isStream ? ", t, w" : ""), from, where);
  }

  private BothDialects aggregate(BothDialects from, BothDialects where) {
    BothDialects having =
        random.nextInt(3) > 0
            ? BothDialects.of("TRUE")
            : BothDialects.format("%s %% 3 <> 0", numericAggregate());
    return BothDialects.format(
        "SELECT %1$s AS k, %2$s FROM %3$s q WHERE %4$s GROUP BY %1$s HAVING %5$s",
        "SELECT %1$s AS k, %2$s FROM %3$s q WHERE %4$s AND %1$s IS NOT NULL GROUP BY 1 HAVING %5$s",
        key(),
        aggregates(),
        from,
        where,
        having);
  }

  private BothDialects key() {
    return BothDialects.format("CAST(%s %% " + (2 + random.nextInt(6)) + " AS BIGINT)", number());
  }

  private BothDialects aggregates() {
    return BothDialects.format(
        "%s AS n, %s AS m, %s AS d, %s AS s",
        numericAggregate(),
        numericAggregate(),
        pick(
            List.of(
                BothDialects.format("SUM(d)%s", "COALESCE(SUM(d)%s, 0)", filter()),
                BothDialects.format("MIN(d)%s", filter()))),
        pick(
            List.of(
                BothDialects.format("MAX(%s)%s", "MAX(%s COLLATE \"C\")%s", text(), filter()),
                BothDialects.format(
                    "ATTR(%1$s)",
                    "CASE WHEN COUNT(DISTINCT %1$s) = 1 AND COUNT(%1$s) = COUNT(*) THEN MIN(%1$s)"
                        + " END",
                    text()))));
  }

  private BothDialects numericAggregate() {
    List<String> forms =
        List.of(
            "COUNT(*)%2$s",
            "COUNT(%1$s)%2$s",
            "COUNT(DISTINCT %1$s)%2$s",
            "MIN(%1$s)%2$s",
            "MAX(%1$s)%2$s",
            "SUM(%1$s)%2$s | COALESCE(SUM(%1$s)%2$s, 0)",
            "SUM_LIST(ARRAY[%1$s, k]) | COALESCE(SUM(%1$s), 0) + COALESCE(SUM(k), 0)",
            "FLOOR(AVG(%1$s) * 7 + 0.000001e0) | FLOOR(COALESCE(AVG(%1$s), 0) * 7 + 0.000001)",
            "FLOOR(STDDEV_SAMPLE(%1$s) + 0.000001e0) | FLOOR(COALESCE(STDDEV_SAMP(%1$s), 0) +"
                + " 0.000001)",
            "TOPK(%1$s, 3)[2] | (ARRAY_AGG(%1$s ORDER BY %1$s DESC NULLS LAST))[2]",
            "TOPKDISTINCT(%1$s, 2)[2] | (ARRAY_AGG(DISTINCT %1$s ORDER BY %1$s DESC NULLS"
                + " LAST))[2]",
            "ARRAY_LENGTH(COLLECT_LIST(%1$s)%2$s) | COUNT(*)%2$s",
            "ARRAY_LENGTH(COLLECT_SET(%1$s)) | CARDINALITY(ARRAY_AGG(DISTINCT %1$s))",
            "HISTOGRAM(s)['a'] | NULLIF(COUNT(*) FILTER (WHERE s = 'a'), 0)");
    String[] form = pick(forms).split(" \\| ");
    return BothDialects.format(
        "CAST(%s AS BIGINT)",
        BothDialects.format(form[0], form[form.length - 1], number(), filter()));
  }

  private BothDialects filter() {
    return random.nextInt(3) > 0
        ? BothDialects.of("")
        : BothDialects.format(" FILTER (WHERE %s)", condition());
  }

  /** A number that may be the key's, and still belongs in the value. */
  private BothDialects value() {
    return BothDialects.format("AS_VALUE(%s)", "%s", number());
  }

  private BothDialects number() {
    return BothDialects.of(
        pick(
            List.of(
                "n",
                "m",
                "k",
                "n",
                "m",
                "(n + m)",
                "(n - k)",
                "COALESCE(m, k)",
                "(CASE WHEN s = 'a' THEN n ELSE m END)")));
  }

  private BothDialects text() {
    return BothDialects.of(
        pick(List.of("s", "COALESCE(s, 'b')", "(CASE WHEN n > m THEN s ELSE 'a' END)")));
  }

  private BothDialects condition() {
    return BothDialects.format(
        pick(
            List.of(
                "(%s > 0)",
                "(%s %% 2 = 0)",
                "(%s IS NOT NULL)",
                "(NOT (%s < 3) OR s = 'a')",
                "(%s IN (1, 2, 3) OR d > 0)")),
        number());
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
