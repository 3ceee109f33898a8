package io.tenon.connect.transforms.sql;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Numbers;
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

/** Binds operations whose result's type follows that of their numbers. */
final class Numerics {
  private static final Coercion DIGITS = Numbers.DECIMAL.from(null);

  private Numerics() {}

  /** Calls {@code operation} once the first {@code count} operands are known to be numbers. */
  static Expression bind(Call call, int count, Function<Call, Expression> operation) {
    Call numbers = call;
    for (int i = 0; i < count; i++) {
      Expression operand = call.operand(i);
      if (operand.kind() == Kind.NULL) {
        numbers = numbers.replacing(i, new Expression(Type.INT, operand.code()));
      } else if (operand.kind() == Kind.STRING) {
        Expression checked = DebeziumChecks.before(Type.ANY_DECIMAL, operand, call);
        Expression parsed = call.convert(checked, Type.ANY, Numerics::parse);
        numbers =
            numbers.replacing(
                i, parsed.literal() == null ? parsed : Literals.exact(parsed.literal()));
      } else if (operand.kind() != Kind.ANY && !operand.kind().isNumber()) {
        throw call.mistake("expected a number, found " + operand.type().withArticle());
      }
    }
    return numbers.operands().subList(0, count).stream()
            .anyMatch(operand -> operand.kind() == Kind.ANY)
        ? numbers.late(Type.ANY, typed -> bind(typed, count, operation))
        : operation.apply(numbers);
  }

  /** An operation that keeps its operand's type. */
  static Expression unary(
      Call call,
      LongUnaryOperator wholes,
      DoubleUnaryOperator doubles,
      UnaryOperator<BigDecimal> decimals) {
    return bind(
        call,
        1,
        typed ->
            switch (typed.type(0).kind()) {
              case DOUBLE -> real(typed, a -> doubles.applyAsDouble(a.real(0)));
              case DECIMAL ->
                  decimal(
                      typed.taking(Parameter.DECIMAL),
                      typed.type(0).nullable(),
                      a -> decimals.apply(a.decimal(0)));
              default -> whole(typed, typed.type(0).kind(), a -> wholes.applyAsLong(a.whole(0)));
            });
  }

  static Expression whole(Call call, Kind kind, ToLongFunction<Arguments> body) {
    Call wholes = call.taking(Parameter.INTEGER);
    return kind == Kind.INT
        ? wholes.strict(Type.INT, a -> Math.toIntExact(body.applyAsLong(a)))
        : wholes.strict(Type.BIGINT, body::applyAsLong);
  }

  /** NaN and infinity come only of themselves. */
  static Expression real(Call call, ToDoubleFunction<Arguments> body) {
    return call.taking(Parameter.DOUBLE)
        .strict(
            Type.DOUBLE,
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

  static Expression decimal(Call call, Type result, Function<Arguments, BigDecimal> body) {
    Coercion writer = writer(result);
    return call.strict(result, a -> writer.apply(body.apply(a)));
  }

  /** Puts a {@link BigDecimal} into the form of a decimal type. It is rounded half up. */
  static Coercion writer(Type decimal) {
    Schema schema = decimal.schema();
    if (schema == null) {
      return DIGITS;
    } else if (decimal.scale() != Type.UNKNOWN) {
      int precision =
          decimal.precision() == Type.UNKNOWN ? Numbers.MAX_DIGITS : decimal.precision();
      return Numbers.decimal(precision, decimal.scale()).from(null);
    }
    return value -> {
      BigDecimal number = (BigDecimal) DIGITS.apply(value);
      return new Struct(schema)
          .put("scale", number.scale())
          .put("value", number.unscaledValue().toByteArray());
    };
  }

  /** Debezium's decimal of any scale if one of these is that, since only it has a schema. */
  static Type ofAnyScale(Type left, Type right) {
    return Stream.of(left, right)
        .filter(type -> type.scale() == Type.UNKNOWN && type.schema() != null)
        .findFirst()
        .map(Type::nullable)
        .orElse(Type.ANY_DECIMAL);
  }

  static boolean isNumber(String text) {
    try {
      parse(text);
      return true;
    } catch (BadRecordException e) {
      return false;
    }
  }

  /** Text as the number that it spells, with all its digits. */
  static Object parse(Object text) {
    Object number = DIGITS.apply(text);
    return number instanceof BigDecimal exact
            && exact.scale() == 0
            && exact.unscaledValue().bitLength() < Long.SIZE
        ? (Object) exact.longValue()
        : number;
  }
}
