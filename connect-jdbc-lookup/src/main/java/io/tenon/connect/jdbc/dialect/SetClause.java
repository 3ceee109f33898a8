package io.tenon.connect.jdbc.dialect;

import io.tenon.connect.core.store.StatementBatch;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;

/**
 * What a step sets in a stored row, in standard SQL.
 *
 * @param stored the expression for a column's stored value
 * @param given the expression for its new one
 */
public record SetClause(
    StatementBatch step, IntFunction<String> stored, IntFunction<String> given, Sum sum) {
  /** Adds two values of a column, or fails if the sum overflows. */
  public interface Sum {
    Sum PLAIN = (column, a, b) -> a + " + " + b;

    String of(int column, String a, String b);
  }

  /** The condition under which the change counts, if it has a version. */
  public Optional<String> guard() {
    int version = step.merging().version();
    return version < 0 || !step.shape().written().get(version)
        ? Optional.empty()
        : Optional.of(
            "("
                + stored.apply(version)
                + " IS NULL OR "
                + stored.apply(version)
                + " <= "
                + given.apply(version)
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
    step.shape().nulled().stream().forEach(column -> values.put(column, "NULL"));
    step.shape().written().stream()
        .boxed()
        .filter(column -> !step.key().contains(column))
        .sorted(Comparator.comparing(column -> column == step.merging().version()))
        .forEach(column -> values.put(column, merged(column)));
    guard()
        .filter(guard -> guarded)
        .ifPresent(
            guard ->
                values.replaceAll(
                    (column, value) ->
                        "CASE WHEN "
                            + guard
                            + " THEN "
                            + value
                            + " ELSE "
                            + stored.apply(column)
                            + " END"));
    return values;
  }

  private String merged(int column) {
    String old = stored.apply(column);
    String value = given.apply(column);
    return switch (step.merging().of(column)) {
      case LAST -> step.shape().keptIfNull().get(column) ? coalesce(value, old) : value;
      case LAST_NON_NULL -> coalesce(value, old);
      case FIRST -> coalesce(old, value);
      case SUM, COUNT -> coalesce(sum.of(column, old, value), old, value);
      case MIN ->
          "CASE WHEN "
              + value
              + " < "
              + old
              + " THEN "
              + value
              + " ELSE "
              + coalesce(old, value)
              + " END";
      case MAX ->
          "CASE WHEN "
              + value
              + " > "
              + old
              + " THEN "
              + value
              + " ELSE "
              + coalesce(old, value)
              + " END";
    };
  }

  private static String coalesce(String... values) {
    return "COALESCE(" + String.join(", ", values) + ")";
  }
}
