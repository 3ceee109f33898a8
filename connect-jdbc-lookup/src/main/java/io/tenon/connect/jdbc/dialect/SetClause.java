package io.tenon.connect.jdbc.dialect;

import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.table.StaleFlag;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

/**
 * The assignments with which a batch updates a stored row, in standard SQL. They apply the batch's
 * merge functions and its version check.
 *
 * @param stored gives the expression for a column's stored value
 * @param incoming gives the expression for a column's new value
 */
public record SetClause(
    StatementBatch batch, IntFunction<String> stored, IntFunction<String> incoming, Sum sum) {
  /** Gives an expression that adds two values of a column, and fails if the sum overflows. */
  public interface Sum {
    Sum PLAIN = (column, a, b) -> a + " + " + b;

    String of(int column, String a, String b);
  }

  /**
   * The condition that the change is not older than the stored row. Empty if the batch writes no
   * version. The version of a row that has its {@link StaleFlag} set may be as wrong as the rest of
   * it, and does not count.
   */
  public Optional<String> versionCondition() {
    int version = batch.mergeSpec().version();
    int stale = StaleFlag.indexIn(batch.table());
    String orStale =
        stale < 0 || !batch.shape().written().get(stale)
            ? ""
            : " OR " + stored.apply(stale) + " <> " + incoming.apply(stale);
    return version < 0 || !batch.shape().written().get(version)
        ? Optional.empty()
        : Optional.of(
            "("
                + stored.apply(version)
                + " IS NULL OR "
                + stored.apply(version)
                + " <= "
                + incoming.apply(version)
                + orStale
                + ")");
  }

  /**
   * The new value of each column that changes. The version column and then the stale flag come
   * last, because MySQL lets each assignment see the results of the earlier ones.
   *
   * @param guarded whether each expression must itself keep the stored value when {@link
   *     #versionCondition} is false. Otherwise the caller puts that condition in the statement
   */
  public Map<Integer, String> values(boolean guarded) {
    Map<Integer, String> values = new LinkedHashMap<>();
    int stale = StaleFlag.indexIn(batch.table());
    batch.shape().nulled().stream().forEach(column -> values.put(column, "NULL"));
    batch.shape().written().stream()
        .boxed()
        .filter(column -> !batch.key().contains(column))
        .sorted(
            Comparator.comparing(
                column -> column == stale ? 2 : column == batch.mergeSpec().version() ? 1 : 0))
        .forEach(column -> values.put(column, merged(column)));
    if (guarded) {
      versionCondition()
          .ifPresent(
              condition ->
                  values.replaceAll(
                      (column, value) -> caseWhen(condition, value, stored.apply(column))));
    }
    return values;
  }

  /** Joins the result of {@link #values} into the text that follows SET. */
  public static String assignments(Map<Integer, String> values, IntFunction<String> columnName) {
    return values.entrySet().stream()
        .map(entry -> columnName.apply(entry.getKey()) + " = " + entry.getValue())
        .collect(Collectors.joining(", "));
  }

  private String merged(int column) {
    String old = stored.apply(column);
    String value = incoming.apply(column);
    return switch (batch.mergeSpec().of(column)) {
      case LAST -> batch.shape().keptIfNull().get(column) ? coalesce(value, old) : value;
      case LAST_NON_NULL -> coalesce(value, old);
      case FIRST -> coalesce(old, value);
      case SUM, COUNT -> coalesce(sum.of(column, old, value), old, value);
      case MIN -> replaceIf(" < ", old, value);
      case MAX -> replaceIf(" > ", old, value);
    };
  }

  private static String replaceIf(String comparison, String old, String value) {
    return caseWhen(value + comparison + old, value, coalesce(old, value));
  }

  private static String caseWhen(String condition, String then, String otherwise) {
    return "CASE WHEN " + condition + " THEN " + then + " ELSE " + otherwise + " END";
  }

  private static String coalesce(String... values) {
    return "COALESCE(" + String.join(", ", values) + ")";
  }
}
