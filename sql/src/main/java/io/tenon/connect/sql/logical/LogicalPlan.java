package io.tenon.connect.sql.logical;

import io.tenon.connect.sql.tree.NodeLocation;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The plan of a whole script.
 *
 * @param declared the streams and tables that are declared on a topic, and not computed
 * @param sinks one for each statement that has a query, in the script's order
 */
public record LogicalPlan(
    List<TopicRelation> declared, List<PlanNode.SinkNode> sinks, List<InsertedRow> insertedRows) {
  /**
   * A row of {@code INSERT INTO ... VALUES}.
   *
   * @param row has the relation's fields. Its ROWTIME is null unless the statement gives one
   */
  @SuppressWarnings("ArrayRecordComponent") // Every row of a script is an array.
  public record InsertedRow(
      NodeLocation location, TopicRelation relation, @Nullable Object[] row) {}

  /** Returns the steps from a node back to its scan, the node first. */
  public static List<PlanNode> lineage(PlanNode node) {
    return Stream.iterate(
            node,
            Objects::nonNull,
            step -> step instanceof PlanNode.UnaryNode unary ? unary.input() : null)
        .toList();
  }

  /** Returns the scan from which a node's rows derive. */
  public static PlanNode.ScanNode sourceOf(PlanNode node) {
    return node instanceof PlanNode.UnaryNode unary
        ? sourceOf(unary.input())
        : (PlanNode.ScanNode) node;
  }
}
