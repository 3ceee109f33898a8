package io.tenon.connect.sql.eval;

import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.UnionValues;
import io.tenon.connect.sql.tree.NodeLocation;
import io.tenon.connect.sql.type.DataType;
import io.tenon.connect.sql.type.SchemalessValues;
import io.tenon.connect.sql.type.TypeKind;
import java.util.List;
import org.apache.kafka.connect.data.Schema;

/** Makes an operation read a union as the value of its branch, as a sink's column does. */
public final class UnionOperands {
  private UnionOperands() {}

  public static CallBinding unwrap(CallBinding call) {
    CallBinding unwrapped = call;
    for (int i = 0; i < call.operands().size(); i++) {
      if (UnionValues.standsForBranch(call.type(i).schema())) {
        unwrapped = unwrapped.withOperand(i, branchOf(call.operand(i), call.location()));
      }
    }
    return unwrapped;
  }

  /** The result is schemaless if no single type holds the values of all branches. */
  private static BoundExpression branchOf(BoundExpression union, NodeLocation location) {
    Schema schema = union.type().schema();
    List<TypeKind> kinds =
        union.type().fields().stream().map(branch -> DataType.of(branch.schema()).kind()).toList();
    DataType type = DataType.ANY;
    Coercion branch = SchemalessValues.from(union.type());
    if (kinds.stream().allMatch(TypeKind::isWhole)) {
      type = DataType.BIGINT;
      branch = Numbers.integer(Long.MIN_VALUE, Long.MAX_VALUE).from(schema);
    } else if (kinds.stream().allMatch(TypeKind.DOUBLE::equals)) {
      type = DataType.DOUBLE;
      branch = Numbers.FLOAT64.from(schema);
    }
    return new BoundExpression(type, union.evaluator().then(location.withContext(branch)))
        .asColumn(union.column());
  }
}
