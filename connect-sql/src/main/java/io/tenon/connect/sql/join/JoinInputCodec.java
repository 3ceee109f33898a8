package io.tenon.connect.sql.join;

import io.tenon.connect.sql.eval.EvaluationContext;
import io.tenon.connect.sql.eval.Evaluator;
import io.tenon.connect.sql.execution.RowOperators;
import io.tenon.connect.sql.logical.JoinMethod;
import io.tenon.connect.sql.logical.JoinNode;
import io.tenon.connect.sql.physical.PhysicalPlan;
import io.tenon.connect.sql.script.JoinSide;
import io.tenon.connect.sql.state.RowCodec;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Computes the key of one side's rows, and encodes the columns that the join carries. */
final class JoinInputCodec {
  private final Evaluator[] keys;
  private final RowCodec keyCodec;
  private final RowCodec rowCodec;
  private final boolean matchesNulls;

  JoinInputCodec(JoinNode join, JoinSide side, PhysicalPlan plan) {
    keys = join.keys(side).stream().map(RowOperators::compile).toArray(Evaluator[]::new);
    keyCodec =
        RowCodec.ofKey(
            IntStream.of(join.keyColumns()).mapToObj(join.fields()::get).toList(),
            IntStream.range(0, keys.length).toArray());
    rowCodec =
        RowCodec.ofValue(
            join.input(side).fields(), plan.carriedColumns(join, side).stream().toArray());
    // A topic's key of several columns may have a null in one, and is still one key in both tables.
    matchesNulls = join.method() instanceof JoinMethod.PrimaryKey;
  }

  /** Returns null if the key can match nothing. */
  byte @Nullable [] key(@Nullable Object[] row) {
    EvaluationContext context = new EvaluationContext(row);
    @Nullable Object[] key = new Object[keys.length];
    for (int i = 0; i < key.length; i++) {
      key[i] = keys[i].evaluate(context);
      if (key[i] == null && !matchesNulls) {
        return null;
      }
    }
    return keyCodec.encode(key);
  }

  byte[] row(@Nullable Object[] row) {
    return rowCodec.encode(row);
  }
}
