package io.tenon.connect.sql.function;

import static io.tenon.connect.sql.function.FunctionSignature.signature;

import io.tenon.connect.sql.eval.BoundExpression;
import io.tenon.connect.sql.eval.CallBinding;
import io.tenon.connect.sql.eval.CommonType;
import io.tenon.connect.sql.eval.EvaluationContext;
import io.tenon.connect.sql.eval.Evaluator;
import io.tenon.connect.sql.eval.ValueSlot;
import io.tenon.connect.sql.operator.Comparisons;
import io.tenon.connect.sql.type.DataType;
import java.util.Comparator;
import java.util.function.Function;

/** Functions that return one of their operands, such as COALESCE. */
final class ConditionalFunctions {
  static final FunctionGroup GROUP =
      new FunctionGroup("Choosing")
          .define(
              signature("COALESCE", "value").withRepeatedLast(),
              "The first that is not null. Those after it are not computed.",
              "COALESCE(NULL, 2, 3)",
              ConditionalFunctions::coalesce)
          .define(
              signature("IFNULL", "value").withOptional("fallback"),
              "The value, or if that is null the fallback.",
              "IFNULL(NULL, 'none')",
              ConditionalFunctions::coalesce)
          .define(
              signature("NULLIF", "value", "other"),
              "Null if the two are equal, and otherwise the first.",
              "NULLIF('', '')",
              ConditionalFunctions::nullIf)
          .define(
              signature("GREATEST", "value").withRepeatedLast(),
              "The largest of those that are not null.",
              "GREATEST(1, NULL, 2.5)",
              call -> extremum(call, 1))
          .define(
              signature("LEAST", "value").withRepeatedLast(),
              "The smallest of those that are not null.",
              "LEAST('b', 'a')",
              call -> extremum(call, -1))
          .define(
              signature("AS_VALUE", "column"),
              "The column. Selecting a column of the key copies it into the value without this,"
                  + " too.",
              "AS_VALUE(7)",
              call -> call.operand(0));

  private ConditionalFunctions() {}

  private static BoundExpression coalesce(CallBinding call) {
    CallBinding unified = CommonType.unify(call);
    Evaluator[] choices =
        unified.operands().stream().map(BoundExpression::evaluator).toArray(Evaluator[]::new);
    return new BoundExpression(
        unified.type(0),
        context -> {
          Object value = null;
          for (int i = 0; i < choices.length && value == null; i++) {
            value = choices[i].evaluate(context);
          }
          return value;
        });
  }

  private static BoundExpression nullIf(CallBinding call) {
    return ValueSlot.evaluatingOnce(
        call.operand(0),
        value ->
            call.withOperands(value, Comparisons.equal(call, value, call.operand(1)))
                .calledOnNull(
                    value.type(), a -> Boolean.TRUE.equals(a.values[1]) ? null : a.values[0]));
  }

  private static BoundExpression extremum(CallBinding call, int sign) {
    CallBinding unified = CommonType.unify(call);
    DataType type = unified.type(0);
    Function<EvaluationContext, Comparator<Object>> order =
        Comparisons.comparator(call, type, type, true);
    return unified.calledOnNull(
        type,
        a -> {
          Object best = null;
          for (Object value : a.values) {
            if (value != null
                && (best == null || sign * order.apply(a.context()).compare(value, best) > 0)) {
              best = value;
            }
          }
          return best;
        });
  }
}
