package io.tenon.connect.sql.parser;

import io.tenon.connect.sql.tree.Identifier;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.antlr.v4.runtime.Token;

/** Recognises features of ksqlDB that this language lacks, and says what to use in their place. */
public final class UnsupportedSyntax {
  private static final String AGGREGATING =
      "a transform sees one record at a time, so the table aggregates: select the group's key and"
          + " the values, and give JdbcTableSinkConnector merge.functions";

  private static final String JOINING =
      "join with the TopicLookup or JdbcLookup transform or stage, before this one";

  private static final Map<String, String> CLAUSES =
      Map.of(
          "JOIN", JOINING,
          "GROUP BY", AGGREGATING,
          "HAVING", AGGREGATING,
          "WINDOW",
              "select TUMBLE_START(ROWTIME, '5 minutes') as a key column, and let"
                  + " JdbcTableSinkConnector's merge.functions aggregate",
          "ORDER BY", "records keep the order of their partition",
          "LIMIT", "a transform has no end; use WHERE",
          "UNION", "list both topics in the connector",
          "SELECT DISTINCT", "an upsert keeps one row for each key",
          "EMIT FINAL", "a transform has no windows to close; use EMIT CHANGES",
          "= >", "there are no lambda functions");

  private static final Set<String> AGGREGATES =
      Set.of(
          "AVG",
          "COLLECT_LIST",
          "COLLECT_SET",
          "COUNT",
          "COUNT_DISTINCT",
          "EARLIEST_BY_OFFSET",
          "HISTOGRAM",
          "LATEST_BY_OFFSET",
          "MAX",
          "MIN",
          "SUM",
          "TOPK",
          "TOPKDISTINCT");

  private UnsupportedSyntax() {}

  /** Throws if the name, which is in upper case, is that of an aggregate function. */
  public static void rejectAggregate(Identifier function) {
    if (AGGREGATES.contains(function.value())) {
      throw function.location().semanticError(AGGREGATING);
    }
  }

  /**
   * Throws if text that failed to parse contains an unsupported clause. A word that could also be a
   * column, such as {@code window}, counts only after FROM.
   */
  static void check(String source, List<Token> tokens) {
    boolean afterFrom = false;
    for (int i = 0; i + 1 < tokens.size(); i++) {
      String word = tokens.get(i).getText().toUpperCase(Locale.ROOT);
      String next = tokens.get(i + 1).getText().toUpperCase(Locale.ROOT);
      if (i == 0 && (word.equals("CREATE") || word.equals("INSERT"))) {
        throw new ParsingException(
            AstBuilder.span(source, tokens.get(i), tokens.get(i)),
            "leave only the SELECT; the connector's options name the topics and the formats");
      }
      boolean alone =
          (afterFrom || word.equals("JOIN"))
              && next.matches("[\\w`\"(].*")
              && !next.matches("IS|IN|AND|OR|NOT|LIKE|BETWEEN|AS|FROM");
      String clause =
          CLAUSES.containsKey(word + " " + next) ? word + " " + next : alone ? word : "";
      if (CLAUSES.containsKey(clause)) {
        throw new ParsingException(
            AstBuilder.span(source, tokens.get(i), tokens.get(clause.equals(word) ? i : i + 1)),
            "not supported; " + CLAUSES.get(clause));
      }
      afterFrom |= word.equals("FROM");
    }
  }
}
