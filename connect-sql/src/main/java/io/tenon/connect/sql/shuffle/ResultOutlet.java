package io.tenon.connect.sql.shuffle;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.sql.execution.EffectLog;
import io.tenon.connect.sql.execution.Operator;
import io.tenon.connect.sql.execution.RowOperators;
import io.tenon.connect.sql.logical.RowField;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Passes the results of a shuffled step on, and can say which row the next operators are at. */
public final class ResultOutlet {
  private final EffectLog effects;
  private final Operator next;
  private final Function<@Nullable Object[], String> describer;
  private @Nullable Object[] current = {};

  /**
   * Creates the outlet, and the operators after it.
   *
   * @param describer names a row by its key, for a report
   * @param next builds the next operator, given a way to name the row that is being passed on
   */
  public ResultOutlet(
      EffectLog effects,
      Function<@Nullable Object[], String> describer,
      Function<Supplier<String>, Operator> next) {
    this.effects = effects;
    this.describer = describer;
    this.next = next.apply(() -> describer.apply(current));
  }

  /** Returns the text of some columns of a row. */
  public static String describe(@Nullable Object[] row, List<RowField> fields, int[] columns) {
    return IntStream.of(columns)
        .mapToObj(
            i ->
                row[i] == null
                    ? "null"
                    : (String)
                        Scalars.TEXT.from(fields.get(i).type()).apply(requireNonNull(row[i])))
        .collect(joining(", "));
  }

  public String describe(@Nullable Object[] row) {
    return describer.apply(row);
  }

  /** Sends a row or a change, unless both rows are absent. The time is that of a delete. */
  public void send(
      @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after, long time) {
    if (before != null || after != null) {
      current = after == null ? requireNonNull(before) : after;
      next.process(before, after, RowOperators.timeOf(after, time));
      effects.apply();
    }
  }
}
