package io.tenon.connect.sql.eval;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.sql.type.DataType;
import io.tenon.connect.sql.type.TypeKind;
import java.math.BigDecimal;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;

/** Binds numeric operations, whose result type follows from the types of their operands. */
public final class NumericBinding {
  private static final Coercion DIGITS = Numbers.DECIMAL.from(null);

  private NumericBinding() {}

  /**
   * Converts the first {@code count} operands to numbers, and then binds {@code operation}. If one
   * of them is schemaless, binding is deferred until its value is known.
   */
  public static BoundExpression bind(
      CallBinding call, int count, Function<CallBinding, BoundExpression> operation) {
    CallBinding numbers = call;
    for (int i = 0; i < count; i++) {
      BoundExpression operand = call.operand(i);
      if (operand.kind() == TypeKind.NULL) {
        numbers = numbers.withOperand(i, new BoundExpression(DataType.INT, operand.evaluator()));
      } else if (operand.kind() == TypeKind.STRING) {
        BoundExpression checked = DebeziumChecks.before(DataType.ANY_DECIMAL, operand, call);
        BoundExpression parsed = call.convert(checked, DataType.ANY, NumericBinding::parse);
        numbers =
            numbers.withOperand(
                i, parsed.literal() == null ? parsed : Literals.exact(parsed.literal()));
      } else if (operand.kind() != TypeKind.ANY && !operand.kind().isNumber()) {
        throw call.semanticError("expected a number, found " + operand.type().withArticle());
      }
    }
    return numbers.operands().subList(0, count).stream()
            .anyMatch(operand -> operand.kind() == TypeKind.ANY)
        ? numbers.lateBound(DataType.ANY, typed -> bind(typed, count, operation))
        : operation.apply(numbers);
  }

  /** Binds an operation whose result has the type of its one operand. */
  public static BoundExpression unary(
      CallBinding call,
      LongUnaryOperator longs,
      DoubleUnaryOperator doubles,
      UnaryOperator<BigDecimal> decimals) {
    return bind(
        call,
        1,
        typed ->
            switch (typed.type(0).kind()) {
              case DOUBLE -> real(typed, a -> doubles.applyAsDouble(a.asDouble(0)));
              case DECIMAL ->
                  decimal(
                      typed.withParameters(ParameterType.DECIMAL),
                      typed.type(0).nullable(),
                      a -> decimals.apply(a.decimal(0)));
              default -> whole(typed, typed.type(0).kind(), a -> longs.applyAsLong(a.asLong(0)));
            });
  }

  public static BoundExpression whole(
      CallBinding call, TypeKind kind, ToLongFunction<Arguments> body) {
    CallBinding longs = call.withParameters(ParameterType.INTEGER);
    return kind == TypeKind.INT
        ? longs.strict(DataType.INT, a -> Math.toIntExact(body.applyAsLong(a)))
        : longs.strict(DataType.BIGINT, body::applyAsLong);
  }

  /** Binds an operation on doubles. NaN or infinity from finite operands is a bad record. */
  public static BoundExpression real(CallBinding call, ToDoubleFunction<Arguments> body) {
    return call.withParameters(ParameterType.DOUBLE)
        .strict(
            DataType.DOUBLE,
            a -> {
              double result = body.applyAsDouble(a);
              if (!Double.isFinite(result)
                  && Stream.of(a.values)
                      .allMatch(x -> x instanceof Double real && Double.isFinite(real))) {
                throw new BadRecordException(
                    Double.isNaN(result)
                        ? "the result is no real number"
                        : "the result is outside the range of DOUBLE");
              }
              return result;
            });
  }

  public static BoundExpression decimal(
      CallBinding call, DataType result, Function<Arguments, BigDecimal> body) {
    Coercion writer = writer(result);
    return call.strict(result, a -> writer.apply(body.apply(a)));
  }

  /**
   * Returns a coercion from a {@link BigDecimal} to the type's representation, rounding half up.
   */
  static Coercion writer(DataType decimal) {
    Schema schema = decimal.schema();
    if (schema == null) {
      return DIGITS;
    } else if (decimal.scale() != DataType.UNKNOWN) {
      int precision =
          decimal.precision() == DataType.UNKNOWN ? Numbers.MAX_DIGITS : decimal.precision();
      return Numbers.decimal(precision, decimal.scale()).from(null);
    }
    return value -> {
      BigDecimal number = (BigDecimal) DIGITS.apply(value);
      return new Struct(schema)
          .put("scale", number.scale())
          .put("value", number.unscaledValue().toByteArray());
    };
  }

  /**
   * Returns the result type for operands of unknown scale. It is Debezium's variable-scale decimal
   * if an operand has that type, and otherwise a decimal with no schema.
   */
  public static DataType ofAnyScale(DataType left, DataType right) {
    return Stream.of(left, right)
        .filter(type -> type.scale() == DataType.UNKNOWN && type.schema() != null)
        .findFirst()
        .map(DataType::nullable)
        .orElse(DataType.ANY_DECIMAL);
  }

  public static boolean isNumber(String text) {
    try {
      parse(text);
      return true;
    } catch (BadRecordException e) {
      return false;
    }
  }

  /** Parses text as a number without losing digits. A whole number that fits becomes a Long. */
  public static Object parse(Object text) {
    Object number = DIGITS.apply(text);
    return number instanceof BigDecimal exact
            && exact.scale() == 0
            && exact.unscaledValue().bitLength() < Long.SIZE
        ? (Object) exact.longValue()
        : number;
  }
}
