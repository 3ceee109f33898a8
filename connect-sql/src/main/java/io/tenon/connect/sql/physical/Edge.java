package io.tenon.connect.sql.physical;

import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.script.JoinSide;
import org.jspecify.annotations.Nullable;

/**
 * The way into a step from one of its inputs. Two edges are equal only if they lead into the very
 * same step.
 */
public record Edge(PlanNode step, int index) {
  public PlanNode input() {
    return step.inputs().get(index);
  }

  /**
   * Returns the side of a join. The one input of any other shuffled step counts as its left side.
   */
  public JoinSide side() {
    return index == 0 ? JoinSide.LEFT : JoinSide.RIGHT;
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public boolean equals(@Nullable Object other) {
    return other instanceof Edge edge && step == edge.step && index == edge.index;
  }

  @Override
  public int hashCode() {
    return System.identityHashCode(step) + index;
  }
}
