package io.tenon.connect.transforms.sql;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.notation.TypeNotation;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.stream.Stream;

/** The operators on numbers. None wraps, and none gives infinity of finite numbers. */
enum Arithmetic {
  ADD("+", Math::addExact, (a, b) -> a + b, BigDecimal::add),
  SUBTRACT("-", Math::subtractExact, (a, b) -> a - b, BigDecimal::subtract),
  MULTIPLY("*", Math::multiplyExact, (a, b) -> a * b, BigDecimal::multiply),
  DIVIDE("/", (a, b) -> b == -1 ? Math.negateExact(a) : a / b, (a, b) -> a / b, BigDecimal::divide),
  REMAINDER("%", (a, b) -> a % b, (a, b) -> a % b, BigDecimal::remainder);

  /** What ksqlDB takes for a Decimal whose schema has no precision. */
  private static final int ASSUMED_PRECISION = 64;

  private static final int LEAST_QUOTIENT_SCALE = 6;
  private static final long STEPS_A_DIGIT = 100;

  private final String sign;

  @SuppressWarnings("ImmutableEnumChecker")
  private final LongBinaryOperator wholes;

  @SuppressWarnings("ImmutableEnumChecker")
  private final DoubleBinaryOperator doubles;

  @SuppressWarnings("ImmutableEnumChecker")
  private final BinaryOperator<BigDecimal> decimals;

  Arithmetic(
      String sign,
      LongBinaryOperator wholes,
      DoubleBinaryOperator doubles,
      BinaryOperator<BigDecimal> decimals) {
    this.sign = sign;
    this.wholes = wholes;
    this.doubles = doubles;
    this.decimals = decimals;
  }

  static Arithmetic of(String sign) {
    return Stream.of(values())
        .filter(operator -> operator.sign.equals(sign))
        .findAny()
        .orElseThrow();
  }

  Expression bind(Call call) {
    if (this == ADD && call.operands().stream().allMatch(Arithmetic::mayBeText)) {
      // As in ksqlDB, a plus between two texts joins them.
      boolean surelyText =
          call.operands().stream()
              .anyMatch(side -> side.literal() instanceof String text && !Numerics.isNumber(text));
      if (call.has(Kind.ANY) && !surelyText) {
        return call.late(Type.ANY, this::bind);
      }
      boolean undeclared = call.type(0).schema() == null && call.type(1).schema() == null;
      return undeclared ? joinUnlessNumbers(call) : TextFunctions.join(call);
    }
    return Numerics.bind(call, 2, this::bindNumbers);
  }

  static Expression negate(Call call) {
    return Numerics.unary(call, Math::negateExact, x -> -x, BigDecimal::negate);
  }

  /** The sign {@code +}. */
  static Expression keep(Call call) {
    return Numerics.unary(call, x -> x, x -> x, x -> x);
  }

  private static Expression joinUnlessNumbers(Call call) {
    return call.taking(Parameter.TEXT)
        .strict(
            Type.STRING,
            a -> {
              if (Numerics.isNumber(a.text(0)) && Numerics.isNumber(a.text(1))) {
                throw new BadRecordException(
                    "both are numbers as text; CAST one to add them, or join them with ||");
              }
              return Texts.join("", Arrays.asList(a.values), a.input());
            });
  }

  private static boolean mayBeText(Expression operand) {
    return operand.kind() == Kind.STRING || operand.kind() == Kind.ANY;
  }

  private Expression bindNumbers(Call call) {
    Kind kind = call.type(0).kind().wider(call.type(1).kind());
    if (kind.isWhole()) {
      return Numerics.whole(
          call, kind, a -> wholes.applyAsLong(a.whole(0), divisor(a.whole(1), a.whole(1) == 0)));
    } else if (kind == Kind.DOUBLE) {
      return Numerics.real(
          call, a -> doubles.applyAsDouble(a.real(0), divisor(a.real(1), a.real(1) == 0)));
    }
    Type result = decimalType(call);
    int scale = result.scale();
    int precision = call.type(1).precision();
    return Numerics.decimal(
        call.taking(Parameter.DECIMAL),
        result,
        a -> {
          BigDecimal left = a.decimal(0);
          BigDecimal right = divisor(a.decimal(1), a.decimal(1).signum() == 0);
          a.input().work(STEPS_A_DIGIT * (left.precision() + right.precision()));
          if (this != DIVIDE) {
            return decimals.apply(left, right);
          }
          int digits = precision == Type.UNKNOWN ? right.precision() : precision;
          return left.divide(
              right,
              scale == Type.UNKNOWN ? quotientScale(left.scale(), digits) : scale,
              RoundingMode.HALF_UP);
        });
  }

  private <T> T divisor(T value, boolean zero) {
    if (zero && (this == DIVIDE || this == REMAINDER)) {
      throw new BadRecordException("division by zero");
    }
    return value;
  }

  private Type decimalType(Call call) {
    Type left = call.type(0);
    Type right = call.type(1);
    if (left.scale() == Type.UNKNOWN || right.scale() == Type.UNKNOWN) {
      return Numerics.ofAnyScale(left, right);
    }
    int p1 = left.precision() == Type.UNKNOWN ? ASSUMED_PRECISION : left.precision();
    int p2 = right.precision() == Type.UNKNOWN ? ASSUMED_PRECISION : right.precision();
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
      throw call.mistake(
          "the result would have more than "
              + TypeNotation.MAX_PRECISION
              + " digits; CAST an operand to fewer");
    }
    boolean known = left.precision() != Type.UNKNOWN && right.precision() != Type.UNKNOWN;
    return Type.decimal(known ? Math.max(1, digits + scale) : Type.UNKNOWN, scale);
  }

  private static int quotientScale(int dividendScale, int divisorPrecision) {
    return Math.max(LEAST_QUOTIENT_SCALE, dividendScale + divisorPrecision + 1);
  }
}
