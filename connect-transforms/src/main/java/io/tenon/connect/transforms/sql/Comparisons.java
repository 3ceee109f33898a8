package io.tenon.connect.transforms.sql;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Numbers;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Comparator;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Orders and equates two values, by value: 42, 42.0 and '42' are equal. {@link
 * io.tenon.connect.core.value.Keys} has the rule.
 */
final class Comparisons {
  private static final Coercion INSTANT = Parameter.MILLISECONDS.instant().from(null);

  private Comparisons() {}

  static Expression bind(Call call, String operator) {
    IntPredicate holds =
        switch (operator) {
          case "=" -> order -> order == 0;
          case "<" -> order -> order < 0;
          case "<=" -> order -> order <= 0;
          case ">" -> order -> order > 0;
          case ">=" -> order -> order >= 0;
          default -> order -> order != 0;
        };
    boolean ordered = holds.test(-1) != holds.test(1);
    return new Expression(
        Type.BOOLEAN, order(call, ordered).code().then(order -> holds.test((Integer) order)));
  }

  static Expression equal(Call call, Expression left, Expression right) {
    return bind(call.with(left, right), "=");
  }

  /**
   * Gives an INT that is below, at or above zero. If not {@code ordered}, only zero has a meaning.
   */
  static Expression order(Call call, boolean ordered) {
    return ordered
        ? byTypes(call, true)
        : Equality.unambiguous(call, operands -> byTypes(operands, false));
  }

  private static Expression byTypes(Call call, boolean ordered) {
    Kind left = call.type(0).kind();
    Kind right = call.type(1).kind();
    if (call.has(Kind.NULL)) {
      return call.strict(Type.INT, a -> null);
    } else if (call.has(Kind.ANY)) {
      return call.late(Type.INT, typed -> byTypes(typed, ordered));
    } else if (left.isNested()
        && right.isNested()
        && !ordered
        && (left == Kind.ARRAY) == (right == Kind.ARRAY)) {
      return Equality.ofCollections(call);
    }
    return switch (domain(call)) {
      case BIGINT ->
          call.taking(Parameter.INTEGER)
              .strict(Type.INT, a -> Long.compare(a.whole(0), a.whole(1)));
      case DOUBLE -> reals(call);
      case DECIMAL -> natural(call, Parameter.DECIMAL, BigDecimal.class);
      case BOOLEAN -> natural(asBooleans(call), Parameter.BOOLEAN, Boolean.class);
      case TIME -> natural(call, Parameter.TIME, Duration.class);
      case DATE -> natural(call, Parameter.DATE, LocalDate.class);
      case TIMESTAMP -> natural(call, Parameter.TIMESTAMP, Instant.class);
      case STRING -> texts(call);
      case BYTES ->
          call.taking(Parameter.BYTES)
              .strict(
                  Type.INT,
                  a -> Arrays.compareUnsigned(a.get(0, byte[].class), a.get(1, byte[].class)));
      default ->
          throw call.mistake(
              left.withArticle()
                  + " cannot be "
                  + (left == right ? "ordered" : "compared with " + right.withArticle()));
    };
  }

  /** Orders values of two types that are not null, as {@link #order} does. */
  static Function<Input, Comparator<Object>> comparator(
      Call call, Type left, Type right, boolean ordered) {
    Slot first = new Slot(left);
    Slot second = new Slot(right);
    Evaluator order =
        order(UnionOperands.unwrapped(call.with(first.expression, second.expression)), ordered)
            .code();
    return input ->
        (a, b) -> {
          first.value = a;
          second.value = b;
          input.work(1);
          return (Integer) requireNonNull(order.evaluate(input));
        };
  }

  /** The kind as which both operands are read, or NULL if there is none. */
  private static Kind domain(Call call) {
    Kind left = call.type(0).kind();
    Kind right = call.type(1).kind();
    if (left.isNumber() && right.isNumber()) {
      return left.wider(right).wider(Kind.BIGINT);
    } else if (left == right) {
      return left;
    } else if (call.has(Kind.STRING)) {
      return besideText(
          call.operand(left == Kind.STRING ? 0 : 1), left == Kind.STRING ? right : left);
    } else if (call.has(Kind.TIMESTAMP) && call.has(Kind.DATE)) {
      return Kind.TIMESTAMP;
    }
    Kind other = left.isWhole() ? right : left;
    return (left.isWhole() || right.isWhole()) && (other.isTemporal() || other == Kind.BOOLEAN)
        ? other
        : Kind.NULL;
  }

  /** As in ksqlDB, ROWTIME can be compared with a timestamp that is spelt out. */
  private static Kind besideText(Expression text, Kind other) {
    if (other.isWhole()) {
      return text.literal() instanceof String literal
              && Casts.startsWithDate(literal)
              && !Numerics.isNumber(literal)
          ? Kind.TIMESTAMP
          : Kind.DECIMAL;
    }
    // The text may have a time of day.
    return other == Kind.DATE ? Kind.TIMESTAMP : other;
  }

  /**
   * A double counts as the digits that it is written with. So 0.1 equals 0.1e0, and two BIGINTs
   * that round to one double do not both equal it.
   */
  private static Expression reals(Call call) {
    Coercion[] reals = new Coercion[2];
    Coercion[] digits = new Coercion[2];
    for (int i = 0; i < reals.length; i++) {
      reals[i] = Parameter.DOUBLE.reader().apply(call.bareNumbers()).from(call.type(i).schema());
      digits[i] = Numbers.DECIMAL.from(call.type(i).schema());
    }
    boolean mixed = call.type(0).kind() != call.type(1).kind();
    return DebeziumChecks.ofNumbers(checked(call, Parameter.DOUBLE))
        .strict(
            Type.INT,
            a -> {
              // Adding zero makes -0.0 equal to 0.0.
              double left = (Double) reals[0].apply(a.value(0)) + 0.0;
              int order = Double.compare(left, (Double) reals[1].apply(a.value(1)) + 0.0);
              return order == 0 && mixed && Double.isFinite(left)
                  ? ((BigDecimal) digits[0].apply(a.value(0)))
                      .compareTo((BigDecimal) digits[1].apply(a.value(1)))
                  : order;
            });
  }

  /** The call, once its literals have been found fit for the parameter. */
  private static Call checked(Call call, Parameter parameter) {
    IntStream.range(0, call.operands().size()).forEach(call.taking(parameter)::read);
    return call;
  }

  /** With no schema a timestamp is text, and its spellings do not sort as its times do. */
  private static Expression texts(Call call) {
    boolean undeclared = call.type(0).schema() == null || call.type(1).schema() == null;
    return call.taking(Parameter.TEXT)
        .strict(
            Type.INT,
            a -> {
              Instant right = undeclared ? timeIn(a.text(1)) : null;
              Instant left = right == null ? null : timeIn(a.text(0));
              return left == null ? byCodePoint(a.text(0), a.text(1)) : left.compareTo(right);
            });
  }

  private static @Nullable Instant timeIn(String text) {
    try {
      return text.length() >= "2024-03-01".length()
              && text.charAt(4) == '-'
              && text.charAt(7) == '-'
          ? (Instant) INSTANT.apply(text)
          : null;
    } catch (BadRecordException onlyLooksLikeOne) {
      return null;
    }
  }

  private static Call asBooleans(Call call) {
    return call.with(
        Casts.to(Type.BOOLEAN, call.operand(0), call),
        Casts.to(Type.BOOLEAN, call.operand(1), call));
  }

  private static <T extends Comparable<? super T>> Expression natural(
      Call call, Parameter parameter, Class<T> type) {
    return call.taking(parameter).strict(Type.INT, a -> a.get(0, type).compareTo(a.get(1, type)));
  }

  /** The order of UTF-8's bytes. Java's own puts a surrogate pair before U+E000. */
  private static int byCodePoint(String a, String b) {
    for (int i = 0; i < Math.min(a.length(), b.length()); i++) {
      if (a.charAt(i) != b.charAt(i)) {
        return Integer.compare(a.codePointAt(i), b.codePointAt(i));
      }
    }
    return a.length() - b.length();
  }
}
