package io.tenon.connect.it.script;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/**
 * A random script, with the same queries in PostgreSQL's dialect. The same changes are read as a
 * stream and as a table, and each statement may read any earlier result.
 *
 * <p>Every relation has the same columns, so that any query can follow any other: the key {@code
 * k}, the numbers {@code n} and {@code m}, the decimal {@code d} and the text {@code s}.
 */
final class RandomScript {
  private static final String COLUMNS = "n BIGINT, m BIGINT, d DECIMAL(20,2), s STRING";

  /** The query for PostgreSQL of each result table, by the name of its topic. */
  final Map<String, String> expected = new LinkedHashMap<>();

  final StringBuilder text = new StringBuilder();

  private final Random random;
  private final List<Relation> relations = new ArrayList<>();

  /** The same thing in both dialects. */
  private record Sql(String script, String postgres) {
    static Sql of(String both) {
      return new Sql(both, both);
    }

    static Sql format(String pattern, Sql... parts) {
      return format(pattern, pattern, parts);
    }

    static Sql format(String script, String postgres, Sql... parts) {
      return new Sql(
          script.formatted(Stream.of(parts).map(Sql::script).toArray()),
          postgres.formatted(Stream.of(parts).map(Sql::postgres).toArray()));
    }
  }

  private record Relation(Sql from, boolean isTable, int depth) {}

  /**
   * PostgreSQL has the table's final rows in {@code final_rows}, and the stream's in {@code
   * all_rows}.
   */
  RandomScript(Random random, String topic, int statements) {
    this.random = random;
    text.append(
        "CREATE TABLE final_rows (k BIGINT PRIMARY KEY, %s) WITH (KAFKA_TOPIC='%s', FORMAT='JSON');\n"
            .formatted(COLUMNS, topic));
    text.append(
        "CREATE STREAM all_rows (k BIGINT KEY, %s) WITH (KAFKA_TOPIC='%s_log', FORMAT='JSON');\n"
            .formatted(COLUMNS, topic));
    relations.add(new Relation(Sql.of("final_rows"), true, 0));
    relations.add(new Relation(Sql.of("all_rows"), false, 0));
    for (int i = 0; i < statements || expected.isEmpty(); i++) {
      add(topic + "_r" + i);
    }
  }

  private void add(String name) {
    Relation input = pick(relations.stream().filter(each -> each.depth < 3).toList());
    boolean groups = random.nextInt(3) > 0;
    boolean isTable = groups || input.isTable;
    Sql where = random.nextBoolean() ? Sql.of("TRUE") : condition();
    Sql query = groups ? aggregate(input.from, where) : projection(input.from, where, !isTable);
    int form = random.nextInt(5);
    if (form > 0) {
      text.append(
          "CREATE %s %s AS %s;\n"
              .formatted(form == 1 ? "VIEW" : isTable ? "TABLE" : "STREAM", name, query.script));
    }
    if (form > 1 && isTable) {
      expected.put(name, query.postgres);
    }
    relations.add(
        new Relation(
            new Sql(form == 0 ? "(" + query.script + ")" : name, "(" + query.postgres + ")"),
            isTable,
            input.depth + 1));
  }

  private Sql projection(Sql from, Sql where, boolean isStream) {
    Sql m =
        isStream && random.nextBoolean()
            ? Sql.format("EXPLODE(ARRAY[%s, %s])", "UNNEST(ARRAY[%s, %s])", number(), number())
            : value();
    return Sql.format(
        "SELECT k, %s AS n, %s AS m, d, %s AS s FROM %s q WHERE %s",
        value(), m, text(), from, where);
  }

  private Sql aggregate(Sql from, Sql where) {
    Sql key = Sql.format("CAST(%s %% " + (2 + random.nextInt(6)) + " AS BIGINT)", number());
    Sql having =
        random.nextInt(3) > 0 ? Sql.of("TRUE") : Sql.format("%s %% 3 <> 0", numericAggregate());
    return Sql.format(
        "SELECT %1$s AS k, %2$s AS n, %3$s AS m, %4$s AS d, %5$s AS s FROM %6$s q WHERE %7$s GROUP"
            + " BY %1$s HAVING %8$s",
        "SELECT %1$s AS k, %2$s AS n, %3$s AS m, %4$s AS d, %5$s AS s FROM %6$s q WHERE %7$s AND"
            + " %1$s IS NOT NULL GROUP BY 1 HAVING %8$s",
        key,
        numericAggregate(),
        numericAggregate(),
        pick(
            List.of(
                Sql.format("SUM(d)%s", "COALESCE(SUM(d)%s, 0)", filter()),
                Sql.format("MIN(d)%s", filter()))),
        pick(
            List.of(
                Sql.format("MAX(%s)%s", "MAX(%s COLLATE \"C\")%s", text(), filter()),
                Sql.format(
                    "ATTR(%1$s)",
                    "CASE WHEN COUNT(DISTINCT %1$s) = 1 AND COUNT(%1$s) = COUNT(*) THEN MIN(%1$s)"
                        + " END",
                    text()))),
        from,
        where,
        having);
  }

  private Sql numericAggregate() {
    List<String> forms =
        List.of(
            "COUNT(*)%2$s",
            "COUNT(%1$s)%2$s",
            "COUNT(DISTINCT %1$s)%2$s",
            "MIN(%1$s)%2$s",
            "MAX(%1$s)%2$s",
            "SUM(%1$s)%2$s | COALESCE(SUM(%1$s)%2$s, 0)",
            "SUM_LIST(ARRAY[%1$s, k]) | COALESCE(SUM(%1$s), 0) + SUM(k)",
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
    return Sql.format(
        "CAST(%s AS BIGINT)", Sql.format(form[0], form[form.length - 1], number(), filter()));
  }

  private Sql filter() {
    return random.nextInt(3) > 0 ? Sql.of("") : Sql.format(" FILTER (WHERE %s)", condition());
  }

  /** A number that may be the key's, and still belongs in the value. */
  private Sql value() {
    return Sql.format("AS_VALUE(%s)", "%s", number());
  }

  private Sql number() {
    return Sql.of(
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

  private Sql text() {
    return Sql.of(pick(List.of("s", "COALESCE(s, 'b')", "(CASE WHEN n > m THEN s ELSE 'a' END)")));
  }

  private Sql condition() {
    return Sql.format(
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
