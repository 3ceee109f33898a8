package io.tenon.connect.sql.operator;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.notation.TypeNotation;
import io.tenon.connect.sql.eval.BoundExpression;
import io.tenon.connect.sql.eval.CallBinding;
import io.tenon.connect.sql.eval.NumericBinding;
import io.tenon.connect.sql.eval.ParameterType;
import io.tenon.connect.sql.type.DataType;
import io.tenon.connect.sql.type.TypeKind;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;

/** The arithmetic operators. Overflow is a bad record: a result never wraps or becomes infinite. */
enum Arithmetic {
  ADD(Math::addExact, (a, b) -> a + b, BigDecimal::add),
  SUBTRACT(Math::subtractExact, (a, b) -> a - b, BigDecimal::subtract),
  MULTIPLY(Math::multiplyExact, (a, b) -> a * b, BigDecimal::multiply),
  DIVIDE((a, b) -> b == -1 ? Math.negateExact(a) : a / b, (a, b) -> a / b, BigDecimal::divide),
  REMAINDER((a, b) -> a % b, (a, b) -> a % b, BigDecimal::remainder);

  /** The precision that ksqlDB assumes for a Decimal whose schema has none. */
  private static final int ASSUMED_PRECISION = 64;

  private static final int LEAST_QUOTIENT_SCALE = 6;
  private static final long STEPS_PER_DIGIT = 100;

  @SuppressWarnings("ImmutableEnumChecker")
  private final LongBinaryOperator longs;

  @SuppressWarnings("ImmutableEnumChecker")
  private final DoubleBinaryOperator doubles;

  @SuppressWarnings("ImmutableEnumChecker")
  private final BinaryOperator<BigDecimal> decimals;

  Arithmetic(
      LongBinaryOperator longs, DoubleBinaryOperator doubles, BinaryOperator<BigDecimal> decimals) {
    this.longs = longs;
    this.doubles = doubles;
    this.decimals = decimals;
  }

  BoundExpression bind(CallBinding call) {
    if (this == ADD && call.operands().stream().allMatch(Arithmetic::mayBeText)) {
      // As in ksqlDB, a plus between two strings concatenates them.
      boolean surelyText =
          call.operands().stream()
              .anyMatch(
                  side -> side.literal() instanceof String text && !NumericBinding.isNumber(text));
      if (call.has(TypeKind.ANY) && !surelyText) {
        return call.lateBound(DataType.ANY, this::bind);
      }
      boolean undeclared = call.type(0).schema() == null && call.type(1).schema() == null;
      return undeclared ? joinUnlessNumbers(call) : TextOperators.concatenate(call);
    }
    return NumericBinding.bind(call, 2, this::bindNumbers);
  }

  static BoundExpression negate(CallBinding call) {
    return NumericBinding.unary(call, Math::negateExact, x -> -x, BigDecimal::negate);
  }

  static BoundExpression unaryPlus(CallBinding call) {
    return NumericBinding.unary(call, x -> x, x -> x, x -> x);
  }

  private static BoundExpression joinUnlessNumbers(CallBinding call) {
    return call.withParameters(ParameterType.TEXT)
        .strict(
            DataType.STRING,
            a -> {
              if (NumericBinding.isNumber(a.text(0)) && NumericBinding.isNumber(a.text(1))) {
                throw new BadRecordException(
                    "both are numbers as text; CAST one to add them, or join them with ||");
              }
              return CodePointText.join("", Arrays.asList(a.values), a.context());
            });
  }

  private static boolean mayBeText(BoundExpression operand) {
    return operand.kind() == TypeKind.STRING || operand.kind() == TypeKind.ANY;
  }

  private BoundExpression bindNumbers(CallBinding call) {
    TypeKind kind = call.type(0).kind().wider(call.type(1).kind());
    if (kind.isWhole()) {
      return NumericBinding.whole(
          call, kind, a -> longs.applyAsLong(a.asLong(0), divisor(a.asLong(1), a.asLong(1) == 0)));
    } else if (kind == TypeKind.DOUBLE) {
      return NumericBinding.real(
          call,
          a -> doubles.applyAsDouble(a.asDouble(0), divisor(a.asDouble(1), a.asDouble(1) == 0)));
    }
    DataType result = decimalType(call);
    int scale = result.scale();
    int precision = call.type(1).precision();
    return NumericBinding.decimal(
        call.withParameters(ParameterType.DECIMAL),
        result,
        a -> {
          BigDecimal left = a.decimal(0);
          BigDecimal right = divisor(a.decimal(1), a.decimal(1).signum() == 0);
          a.context().countSteps(STEPS_PER_DIGIT * (left.precision() + right.precision()));
          if (this != DIVIDE) {
            return decimals.apply(left, right);
          }
          int digits = precision == DataType.UNKNOWN ? right.precision() : precision;
          return left.divide(
              right,
              scale == DataType.UNKNOWN ? quotientScale(left.scale(), digits) : scale,
              RoundingMode.HALF_UP);
        });
  }

  private <T> T divisor(T value, boolean zero) {
    if (zero && (this == DIVIDE || this == REMAINDER)) {
      throw new BadRecordException("division by zero");
    }
    return value;
  }

  private DataType decimalType(CallBinding call) {
    DataType left = call.type(0);
    DataType right = call.type(1);
    if (left.scale() == DataType.UNKNOWN || right.scale() == DataType.UNKNOWN) {
      return NumericBinding.ofAnyScale(left, right);
    }
    int p1 = left.precision() == DataType.UNKNOWN ? ASSUMED_PRECISION : left.precision();
    int p2 = right.precision() == DataType.UNKNOWN ? ASSUMED_PRECISION : right.precision();
    int s1 = left.scale();
    int s2 = right.scale();
    int scale =
        switch (this) {
          case MULTIPLY -> s1 + s2;
          case DIVIDE -> quotientScale(s1, p2);
          default -> Math.max(s1, s2);
        };
    int digits =
        switch (this) {
          case ADD, SUBTRACT -> Math.max(p1 - s1, p2 - s2) + 1;
          case MULTIPLY -> p1 - s1 + p2 - s2 + 1;
          case DIVIDE -> p1 - s1 + s2;
          case REMAINDER -> Math.min(p1 - s1, p2 - s2);
        };
    if (digits + scale > TypeNotation.MAX_PRECISION) {
      throw call.semanticError(
          "the result would have more than "
              + TypeNotation.MAX_PRECISION
              + " digits; CAST an operand to fewer");
    }
    boolean known = left.precision() != DataType.UNKNOWN && right.precision() != DataType.UNKNOWN;
    return DataType.decimal(known ? Math.max(1, digits + scale) : DataType.UNKNOWN, scale);
  }

  private static int quotientScale(int dividendScale, int divisorPrecision) {
    return Math.max(LEAST_QUOTIENT_SCALE, dividendScale + divisorPrecision + 1);
  }
}
