package io.tenon.connect.sql.eval;

import com.github.benmanes.caffeine.cache.Cache;
import io.tenon.connect.core.concurrent.Caches;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.sql.tree.SemanticException;
import io.tenon.connect.sql.type.DataType;
import io.tenon.connect.sql.type.TypeKind;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates an operation on schemaless operands. It binds the operation to the types of the actual
 * values, once for each combination of types.
 */
final class LateBinding implements Evaluator {
  private static final int MAX_BINDINGS = 64;

  private final CallBinding call;
  private final DataType result;
  private final Function<CallBinding, BoundExpression> operation;
  private final Evaluator[] evaluators;
  private final Arguments arguments;
  private final DataType[] types;
  private final boolean[] schemalessOperand;
  private final Cache<List<DataType>, Evaluator> bindings = Caches.bounded(MAX_BINDINGS);
  private @Nullable Evaluator current;

  LateBinding(CallBinding call, DataType result, Function<CallBinding, BoundExpression> operation) {
    this.call = call;
    this.result = result;
    this.operation = operation;
    evaluators = call.operands().stream().map(BoundExpression::evaluator).toArray(Evaluator[]::new);
    types = call.operands().stream().map(BoundExpression::type).toArray(DataType[]::new);
    arguments = new Arguments(evaluators.length);
    schemalessOperand = new boolean[evaluators.length];
    for (int i = 0; i < schemalessOperand.length; i++) {
      schemalessOperand[i] = types[i].kind() == TypeKind.ANY;
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // The types of plain values are constants.
  public @Nullable Object evaluate(EvaluationContext context) {
    if (!arguments.load(evaluators, context)) {
      return null;
    }
    for (int i = 0; i < types.length; i++) {
      DataType type = schemalessOperand[i] ? DataType.ofValue(arguments.value(i)) : types[i];
      if (type != types[i]) {
        types[i] = type;
        current = null;
      }
    }
    if (current == null) {
      current = bindings.get(List.of(types), known -> bind());
    }
    return current.evaluate(context);
  }

  private Evaluator bind() {
    CallBinding typed = call;
    for (int i = 0; i < types.length; i++) {
      int index = i;
      // Numbers and strings stay schemaless, because they may stand for a time or a decimal.
      DataType type =
          schemalessOperand[i] && (types[i].kind().isNumber() || types[i].kind() == TypeKind.STRING)
              ? new DataType(types[i].kind(), null)
              : types[i];
      typed =
          typed.withOperand(
              i,
              new BoundExpression(
                  type,
                  context -> arguments.values[index],
                  call.operand(i).literal(),
                  false,
                  call.operand(i).column()));
    }
    try {
      return Casts.to(result, operation.apply(typed), call).evaluator();
    } catch (SemanticException e) {
      throw new BadRecordException(String.valueOf(e.getMessage()));
    }
  }
}
