package io.tenon.connect.transforms.sql;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.plugin.BoundedCache;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Binds an operation to the types that operands with no schema turn out to have, once for each. */
final class LateBinding implements Evaluator {
  private static final int MAX_BINDINGS = 64;

  private final Call call;
  private final Type result;
  private final Function<Call, Expression> operation;
  private final Evaluator[] codes;
  private final Arguments arguments;
  private final Type[] types;
  private final boolean[] open;
  private final BoundedCache<List<Type>, Evaluator> bindings = new BoundedCache<>(MAX_BINDINGS);
  private @Nullable Evaluator current;

  LateBinding(Call call, Type result, Function<Call, Expression> operation) {
    this.call = call;
    this.result = result;
    this.operation = operation;
    codes = call.operands().stream().map(Expression::code).toArray(Evaluator[]::new);
    types = call.operands().stream().map(Expression::type).toArray(Type[]::new);
    arguments = new Arguments(codes.length);
    open = new boolean[codes.length];
    for (int i = 0; i < open.length; i++) {
      open[i] = types[i].kind() == Kind.ANY;
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // The types of plain values are constants.
  public @Nullable Object evaluate(Input input) {
    if (!arguments.load(codes, input)) {
      return null;
    }
    for (int i = 0; i < types.length; i++) {
      Type type = open[i] ? Type.ofValue(arguments.value(i)) : types[i];
      if (type != types[i]) {
        types[i] = type;
        current = null;
      }
    }
    if (current == null) {
      current = bindings.get(List.of(types), known -> bind());
    }
    return current.evaluate(input);
  }

  private Evaluator bind() {
    Call typed = call;
    for (int i = 0; i < types.length; i++) {
      int index = i;
      // A number or a text that had no schema keeps none, since it may stand for something else.
      Type type =
          open[i] && (types[i].kind().isNumber() || types[i].kind() == Kind.STRING)
              ? new Type(types[i].kind(), null)
              : types[i];
      typed =
          typed.replacing(
              i,
              new Expression(
                  type,
                  input -> arguments.values[index],
                  call.operand(i).literal(),
                  false,
                  call.operand(i).column()));
    }
    try {
      return Casts.to(result, operation.apply(typed), call).code();
    } catch (SqlMistake e) {
      throw new BadRecordException(String.valueOf(e.getMessage()));
    }
  }
}
