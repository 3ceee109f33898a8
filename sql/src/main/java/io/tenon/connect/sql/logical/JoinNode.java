package io.tenon.connect.sql.logical;

import io.tenon.connect.sql.script.JoinKind;
import io.tenon.connect.sql.script.JoinSide;
import io.tenon.connect.sql.tree.Expression;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Joins two inputs. A joined row has its own metadata, then a whole left row, a whole right row,
 * and the join's key.
 *
 * @param leftKeys computed from a left row. Each has the type of the right key at its index
 * @param residual the rest of the condition, which is computed from a joined row
 */
public record JoinNode(
    PlanNode left,
    PlanNode right,
    JoinKind type,
    JoinMethod method,
    List<Expression> leftKeys,
    List<Expression> rightKeys,
    @Nullable Expression residual,
    List<RowField> fields,
    String statement,
    String stateName,
    long expiryMs)
    implements PlanNode.ShuffledNode {
  @Override
  public boolean isTable() {
    return method instanceof JoinMethod.PrimaryKey || method instanceof JoinMethod.ForeignKey;
  }

  @Override
  public List<PlanNode> inputs() {
    return List.of(left, right);
  }

  public PlanNode input(JoinSide side) {
    return side == JoinSide.LEFT ? left : right;
  }

  public List<Expression> keys(JoinSide side) {
    return side == JoinSide.LEFT ? leftKeys : rightKeys;
  }

  /** Returns where a side's row starts within a joined row. */
  public int offsetOf(JoinSide side) {
    return RowField.FIRST_COLUMN + (side == JoinSide.LEFT ? 0 : left.fields().size());
  }

  /** Returns the indexes of the key's columns within a joined row. */
  public int[] keyColumns() {
    return IntStream.range(fields.size() - leftKeys.size(), fields.size()).toArray();
  }

  /** Returns whether a row of this side is padded only once its window has closed. */
  public boolean padsOnClose(JoinSide side) {
    return method instanceof JoinMethod.Within within && !within.padsAtOnce() && type.keeps(side);
  }
}
