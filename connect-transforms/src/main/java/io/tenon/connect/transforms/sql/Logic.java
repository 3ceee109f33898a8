package io.tenon.connect.transforms.sql;

import java.util.stream.IntStream;

/** Conditions, in which null is unknown. Each stops at the first operand that decides it. */
final class Logic {
  private Logic() {}

  static Expression and(Call call) {
    return connect(call, false);
  }

  static Expression or(Call call) {
    return connect(call, true);
  }

  static Expression not(Call call) {
    return new Expression(
        Type.BOOLEAN, call.taking(Parameter.BOOLEAN).read(0).then(truth -> !(Boolean) truth));
  }

  static Expression isNull(Call call) {
    return call.lenient(Type.BOOLEAN, a -> a.values[0] == null);
  }

  static Expression isDistinct(Call call) {
    return Slot.sharing(
        call.operand(0),
        left ->
            Slot.sharing(
                call.operand(1),
                right ->
                    call.with(left, right, Comparisons.equal(call, left, right))
                        .lenient(
                            Type.BOOLEAN,
                            a ->
                                a.values[2] instanceof Boolean equal
                                    ? !equal
                                    : a.values[0] != null || a.values[1] != null)));
  }

  static Expression in(Call call) {
    return Slot.sharing(
        call.operand(0),
        subject ->
            or(
                call.with(
                    call.operands().stream()
                        .skip(1)
                        .map(item -> Comparisons.equal(call, subject, item))
                        .toArray(Expression[]::new))));
  }

  static Expression between(Call call) {
    return Slot.sharing(
        call.operand(0),
        subject ->
            and(
                call.with(
                    Comparisons.bind(call.with(subject, call.operand(1)), ">="),
                    Comparisons.bind(call.with(subject, call.operand(2)), "<="))));
  }

  /** The operands are a condition and a result for each WHEN, and then the ELSE. */
  static Expression searchedCase(Call call) {
    int count = call.operands().size() / 2;
    Evaluator[] conditions = new Evaluator[count];
    Expression[] branches = new Expression[count + 1];
    for (int i = 0; i < count; i++) {
      conditions[i] = call.with(call.operand(2 * i)).taking(Parameter.BOOLEAN).read(0);
      branches[i] = call.operand(2 * i + 1);
    }
    branches[count] = call.operand(2 * count);
    Call unified = CommonType.unify(call.with(branches));
    Evaluator[] results =
        unified.operands().stream().map(Expression::code).toArray(Evaluator[]::new);
    return new Expression(
        unified.type(0),
        input -> {
          int taken = 0;
          while (taken < count && !Boolean.TRUE.equals(conditions[taken].evaluate(input))) {
            taken++;
          }
          return results[taken].evaluate(input);
        });
  }

  /** As {@link #searchedCase}, with the subject first and a value in each condition's place. */
  static Expression simpleCase(Call call) {
    return Slot.sharing(
        call.operand(0),
        subject -> {
          Expression[] rest = call.operands().stream().skip(1).toArray(Expression[]::new);
          for (int i = 0; i < rest.length - 1; i += 2) {
            rest[i] = Comparisons.equal(call, subject, rest[i]);
          }
          return searchedCase(call.with(rest));
        });
  }

  private static Expression connect(Call call, boolean deciding) {
    Evaluator[] operands =
        IntStream.range(0, call.operands().size())
            .mapToObj(call.taking(Parameter.BOOLEAN)::read)
            .toArray(Evaluator[]::new);
    return new Expression(
        Type.BOOLEAN,
        input -> {
          Boolean result = !deciding;
          for (Evaluator operand : operands) {
            if (!(operand.evaluate(input) instanceof Boolean truth)) {
              result = null;
            } else if (truth == deciding) {
              return truth;
            }
          }
          return result;
        });
  }
}
