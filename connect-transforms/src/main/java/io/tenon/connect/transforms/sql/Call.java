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
record Call(
    Place place, List<Expression> operands, Temporals bareNumbers, List<Parameter> parameters) {
  private static final int REMEMBERED_READINGS = 64;

  /** The work of a call. It refuses its arguments with a {@link BadRecordException}. */
  @FunctionalInterface
  interface Body {
    @Nullable Object apply(Arguments arguments);
  }

  Call(Place place, List<Expression> operands, Temporals bareNumbers) {
    this(place, operands, bareNumbers, List.of(Parameter.VALUE));
  }

  Call taking(Parameter... others) {
    return new Call(place, operands, bareNumbers, List.of(others));
  }

  /** A call at the same place, on other operands, which it takes as they are. */
  Call with(Expression... others) {
    return new Call(place, List.of(others), bareNumbers);
  }

  /** The same call with one operand changed. */
  Call replacing(int index, Expression operand) {
    List<Expression> changed = new ArrayList<>(operands);
    changed.set(index, operand);
    return new Call(place, changed, bareNumbers, parameters);
  }

  Expression operand(int index) {
    return operands.get(index);
  }

  Type type(int index) {
    return operand(index).type();
  }

  boolean has(Kind kind) {
    return operands.stream().anyMatch(operand -> operand.kind() == kind);
  }

  SqlMistake mistake(String problem) {
    return place.mistake(problem);
  }

  /** Gives null if any operand is null. */
  Expression strict(Type result, Body body) {
    return compile(result, body, true);
  }

  /** The body sees nulls too. */
  Expression lenient(Type result, Body body) {
    return compile(result, body, false);
  }

  /** For a strict operation that cannot be bound until its operands' values tell their types. */
  Expression late(Type result, Function<Call, Expression> operation) {
    return new Expression(result, new LateBinding(this, result, operation));
  }

  /** Checks an operand against its parameter, and gives its values as that reads them. */
  Evaluator read(int index) {
    Parameter parameter = parameters.get(Math.min(index, parameters.size() - 1));
    Expression operand = operand(index);
    if (operand.kind() == Kind.NULL || parameter.equals(Parameter.VALUE)) {
      return operand.code();
    } else if (operand.kind() != Kind.ANY && !parameter.accepts().contains(operand.kind())) {
      throw mistake(
          "expected "
              + parameter.wanted()
              + (operands.size() > 1 ? " as operand " + (index + 1) : "")
              + ", found "
              + operand.type().withArticle());
    }
    Coercion reader =
        parameter
            .reader()
            .apply(reading(operand).timesOf(operand.type()))
            .from(operand.type().schema());
    Expression checked = DebeziumChecks.before(parameter, operand, this);
    return convert(checked, operand.type(), parameter.costly() ? remembering(reader) : reader)
        .code();
  }

  /** A literal is converted now, so that its failure is a mistake in the statement. */
  Expression convert(Expression operand, Type result, Coercion coercion) {
    Object literal = operand.literal();
    try {
      return literal == null
          ? new Expression(result, operand.code().then(place.blaming(coercion)))
          : Expression.of(result, coercion.apply(literal));
    } catch (BadRecordException e) {
      throw mistake(String.valueOf(e.getMessage()));
    }
  }

  /** The same call, with the unit that {@code epoch.unit} gives to this operand's column. */
  Call reading(Expression operand) {
    return operand.column().isEmpty()
        ? this
        : new Call(place, operands, bareNumbers.forColumn(operand.column()), parameters);
  }

  /** How numbers of this type are read as times. */
  Temporals timesOf(Type type) {
    return type.schema() == null ? bareNumbers : Parameter.MILLISECONDS;
  }

  private Expression compile(Type result, Body body, boolean strict) {
    Evaluator[] codes =
        IntStream.range(0, operands.size()).mapToObj(this::read).toArray(Evaluator[]::new);
    Arguments arguments = new Arguments(codes.length);
    return new Expression(
        result,
        input -> {
          if (!arguments.load(codes, input) && strict) {
            return null;
          }
          try {
            return body.apply(arguments);
          } catch (BadRecordException e) {
            throw e.at(place.toString());
          } catch (ArithmeticException | DateTimeException e) {
            throw place.blame("the result is outside the range of " + result);
          }
        });
  }

  private static Coercion remembering(Coercion reader) {
    BoundedCache<Object, Object> readings = new BoundedCache<>(REMEMBERED_READINGS);
    return value -> readings.get(value, reader::apply);
  }
}
