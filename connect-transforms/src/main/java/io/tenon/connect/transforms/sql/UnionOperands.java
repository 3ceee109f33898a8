package io.tenon.connect.transforms.sql;

import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.UnionValues;
import java.util.List;
import org.apache.kafka.connect.data.Schema;

/** An operation reads a union as the value of its branch, as a sink's column does. */
final class UnionOperands {
  private UnionOperands() {}

  static Call unwrapped(Call call) {
    Call unwrapped = call;
    for (int i = 0; i < call.operands().size(); i++) {
      if (UnionValues.standsForBranch(call.type(i).schema())) {
        unwrapped = unwrapped.replacing(i, branchOf(call.operand(i), call.place()));
      }
    }
    return unwrapped;
  }

  /** Branches that no one type holds give a value with no schema. */
  private static Expression branchOf(Expression union, Place place) {
    Schema schema = union.type().schema();
    List<Kind> kinds =
        union.type().fields().stream().map(branch -> Type.of(branch.schema()).kind()).toList();
    Type type = Type.ANY;
    Coercion branch = Untyped.from(union.type());
    if (kinds.stream().allMatch(Kind::isWhole)) {
      type = Type.BIGINT;
      branch = Numbers.integer(Long.MIN_VALUE, Long.MAX_VALUE).from(schema);
    } else if (kinds.stream().allMatch(Kind.DOUBLE::equals)) {
      type = Type.DOUBLE;
      branch = Numbers.FLOAT64.from(schema);
    }
    return new Expression(type, union.code().then(place.blaming(branch))).asColumn(union.column());
  }
}
