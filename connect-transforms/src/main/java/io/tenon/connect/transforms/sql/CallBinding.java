package io.tenon.connect.transforms.sql;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.plugin.BoundedCache;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Temporals;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An operator or a function, while it is bound to its operands.
 *
 * @param parameters how each operand is read. The last stands for all that follow
 */
record CallBinding(
    NodeLocation location,
    List<BoundExpression> operands,
    Temporals epochUnits,
    List<ParameterType> parameters) {
  private static final int MAX_CACHED_VALUES = 64;

  /** The work of a call. It refuses its arguments with a {@link BadRecordException}. */
  @FunctionalInterface
  interface Body {
    @Nullable Object apply(Arguments arguments);
  }

  CallBinding(NodeLocation location, List<BoundExpression> operands, Temporals epochUnits) {
    this(location, operands, epochUnits, List.of(ParameterType.VALUE));
  }

  CallBinding withParameters(ParameterType... others) {
    return new CallBinding(location, operands, epochUnits, List.of(others));
  }

  /** A call at the same place, on other operands, which it takes as they are. */
  CallBinding withOperands(BoundExpression... others) {
    return new CallBinding(location, List.of(others), epochUnits);
  }

  /** The same call with one operand changed. */
  CallBinding withOperand(int index, BoundExpression operand) {
    List<BoundExpression> changed = new ArrayList<>(operands);
    changed.set(index, operand);
    return new CallBinding(location, changed, epochUnits, parameters);
  }

  BoundExpression operand(int index) {
    return operands.get(index);
  }

  DataType type(int index) {
    return operand(index).type();
  }

  boolean has(TypeKind kind) {
    return operands.stream().anyMatch(operand -> operand.kind() == kind);
  }

  SemanticException semanticError(String problem) {
    return location.semanticError(problem);
  }

  /** Gives null if any operand is null. */
  BoundExpression strict(DataType result, Body body) {
    return compile(result, body, true);
  }

  /** The body sees nulls too. */
  BoundExpression calledOnNull(DataType result, Body body) {
    return compile(result, body, false);
  }

  /** For a strict operation that cannot be bound until its operands' values tell their types. */
  BoundExpression lateBound(DataType result, Function<CallBinding, BoundExpression> operation) {
    return new BoundExpression(result, new LateBinding(this, result, operation));
  }

  /** Checks an operand against its parameter, and gives its values as that reads them. */
  Evaluator read(int index) {
    ParameterType parameter = parameters.get(Math.min(index, parameters.size() - 1));
    BoundExpression operand = operand(index);
    if (operand.kind() == TypeKind.NULL || parameter.equals(ParameterType.VALUE)) {
      return operand.evaluator();
    } else if (operand.kind() != TypeKind.ANY && !parameter.accepts().contains(operand.kind())) {
      throw semanticError(
          "expected "
              + parameter.description()
              + (operands.size() > 1 ? " as operand " + (index + 1) : "")
              + ", found "
              + operand.type().withArticle());
    }
    Coercion reader =
        parameter
            .reader()
            .apply(forColumnOf(operand).epochUnitsOf(operand.type()))
            .from(operand.type().schema());
    BoundExpression checked = DebeziumChecks.before(parameter, operand, this);
    return convert(checked, operand.type(), parameter.cached() ? caching(reader) : reader)
        .evaluator();
  }

  /** A literal is converted now, so that its failure is a mistake in the statement. */
  BoundExpression convert(BoundExpression operand, DataType result, Coercion coercion) {
    Object literal = operand.literal();
    try {
      return literal == null
          ? new BoundExpression(result, operand.evaluator().then(location.withContext(coercion)))
          : BoundExpression.of(result, coercion.apply(literal));
    } catch (BadRecordException e) {
      throw semanticError(String.valueOf(e.getMessage()));
    }
  }

  /** The same call, with the unit that {@code epoch.unit} gives to this operand's column. */
  CallBinding forColumnOf(BoundExpression operand) {
    return operand.column().isEmpty()
        ? this
        : new CallBinding(location, operands, epochUnits.forColumn(operand.column()), parameters);
  }

  /** How numbers of this type are read as times. */
  Temporals epochUnitsOf(DataType type) {
    return type.schema() == null ? epochUnits : ParameterType.MILLISECONDS;
  }

  private BoundExpression compile(DataType result, Body body, boolean strict) {
    Evaluator[] evaluators =
        IntStream.range(0, operands.size()).mapToObj(this::read).toArray(Evaluator[]::new);
    Arguments arguments = new Arguments(evaluators.length);
    return new BoundExpression(
        result,
        context -> {
          if (!arguments.load(evaluators, context) && strict) {
            return null;
          }
          try {
            return body.apply(arguments);
          } catch (BadRecordException e) {
            throw e.at(location.toString());
          } catch (ArithmeticException | DateTimeException e) {
            throw location.badRecord("the result is outside the range of " + result);
          }
        });
  }

  private static Coercion caching(Coercion reader) {
    BoundedCache<Object, Object> readings = new BoundedCache<>(MAX_CACHED_VALUES);
    return value -> readings.get(value, reader::apply);
  }
}
