package io.tenon.connect.transforms.sql;

import java.util.Comparator;
import java.util.function.Function;

/** Functions that choose among their operands. */
final class NullFunctions {
  static final Definition.Group GROUP =
      new Definition.Group("Choosing")
          .define(
              "COALESCE(value, ...)",
              "The first that is not null. Those after it are not computed.",
              "COALESCE(NULL, 2, 3)",
              NullFunctions::coalesce)
          .define(
              "IFNULL(value[, fallback])",
              "The value, or if that is null the fallback.",
              "IFNULL(NULL, 'none')",
              NullFunctions::coalesce)
          .define(
              "NULLIF(value, other)",
              "Null if the two are equal, and otherwise the first.",
              "NULLIF('', '')",
              NullFunctions::nullIf)
          .define(
              "GREATEST(value, ...)",
              "The largest of those that are not null.",
              "GREATEST(1, NULL, 2.5)",
              call -> extreme(call, 1))
          .define(
              "LEAST(value, ...)",
              "The smallest of those that are not null.",
              "LEAST('b', 'a')",
              call -> extreme(call, -1))
          .define(
              "AS_VALUE(column)",
              "The column. Selecting a column of the key copies it into the value without this,"
                  + " too.",
              "AS_VALUE(7)",
              call -> call.operand(0));

  private NullFunctions() {}

  private static Expression coalesce(Call call) {
    Call unified = CommonType.unify(call);
    Evaluator[] choices =
        unified.operands().stream().map(Expression::code).toArray(Evaluator[]::new);
    return new Expression(
        unified.type(0),
        input -> {
          Object value = null;
          for (int i = 0; i < choices.length && value == null; i++) {
            value = choices[i].evaluate(input);
          }
          return value;
        });
  }

  private static Expression nullIf(Call call) {
    return Slot.sharing(
        call.operand(0),
        value ->
            call.with(value, Comparisons.equal(call, value, call.operand(1)))
                .lenient(value.type(), a -> Boolean.TRUE.equals(a.values[1]) ? null : a.values[0]));
  }

  private static Expression extreme(Call call, int sign) {
    Call unified = CommonType.unify(call);
    Type type = unified.type(0);
    Function<Input, Comparator<Object>> order = Comparisons.comparator(call, type, type, true);
    return unified.lenient(
        type,
        a -> {
          Object best = null;
          for (Object value : a.values) {
            if (value != null
                && (best == null || sign * order.apply(a.input()).compare(value, best) > 0)) {
              best = value;
            }
          }
          return best;
        });
  }
}
