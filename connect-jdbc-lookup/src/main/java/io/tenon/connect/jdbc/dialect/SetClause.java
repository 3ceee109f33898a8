package io.tenon.connect.jdbc.dialect;

import io.tenon.connect.core.store.StatementBatch;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

/**
 * What a step sets in a stored row, in standard SQL.
 *
 * @param stored the expression for a column's stored value
 * @param incoming the expression for its new one
 */
public record SetClause(
    StatementBatch batch, IntFunction<String> stored, IntFunction<String> incoming, Sum sum) {
  /** Adds two values of a column, or fails if the sum overflows. */
  public interface Sum {
    Sum PLAIN = (column, a, b) -> a + " + " + b;

    String of(int column, String a, String b);
  }

  /** The condition under which the change counts, if it has a version. */
  public Optional<String> versionCondition() {
    int version = batch.mergeSpec().version();
    return version < 0 || !batch.shape().written().get(version)
        ? Optional.empty()
        : Optional.of(
            "("
                + stored.apply(version)
                + " IS NULL OR "
                + stored.apply(version)
                + " <= "
                + incoming.apply(version)
                + ")");
  }

  /**
   * The value of each column that changes. The version comes last, since MySQL lets each assignment
   * see those before it.
   *
   * @param guarded whether each must keep the stored value by itself when the guard does not hold
   */
  public Map<Integer, String> values(boolean guarded) {
    Map<Integer, String> values = new LinkedHashMap<>();
    batch.shape().nulled().stream().forEach(column -> values.put(column, "NULL"));
    batch.shape().written().stream()
        .boxed()
        .filter(column -> !batch.key().contains(column))
        .sorted(Comparator.comparing(column -> column == batch.mergeSpec().version()))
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
