package io.tenon.connect.sql.physical;

import io.tenon.connect.sql.aggregate.AggregateBinder;
import io.tenon.connect.sql.analyzer.ExpressionTrees;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.logical.RowField;
import io.tenon.connect.sql.tree.Expression;
import io.tenon.connect.sql.tree.InputReference;
import java.util.BitSet;

/** Finds the columns that a step reads, so that no other column is parsed, computed or stored. */
final class ColumnPruning {
  private ColumnPruning() {}

  /** Returns the columns of a step's input that it needs in order to give these of its own. */
  static BitSet neededOfInput(PlanNode.UnaryNode step, BitSet ofOutput) {
    int width = step.input().fields().size();
    BitSet needed = ofOutput.get(0, width);
    if (step instanceof PlanNode.SinkNode) {
      needed.set(RowField.FIRST_COLUMN, width);
    } else if (step instanceof PlanNode.EventTimeNode eventTime) {
      addReads(eventTime.time(), needed);
    } else if (step instanceof PlanNode.FilterNode filter) {
      addReads(filter.condition(), needed);
    } else if (step instanceof PlanNode.ExplodeNode explode) {
      explode.calls().forEach(call -> addReads(call, needed));
    } else if (step instanceof PlanNode.ProjectNode project) {
      needed.clear(RowField.FIRST_COLUMN, width);
      ofOutput.stream()
          .filter(i -> i >= RowField.FIRST_COLUMN)
          .forEach(i -> addReads(project.columns().get(i - RowField.FIRST_COLUMN), needed));
    } else if (step instanceof PlanNode.AggregateNode aggregate) {
      needed.clear();
      aggregate.keys().forEach(key -> addReads(key, needed));
      aggregate.calls().forEach(call -> addReads(call, needed));
      needed.set(
          RowField.POSITION,
          aggregate.calls().stream()
              .anyMatch(call -> AggregateBinder.readsPosition(call, step.input().isTable())));
    }
    return needed;
  }

  private static void addReads(Expression expression, BitSet columns) {
    for (Expression node : ExpressionTrees.nodes(expression)) {
      if (node instanceof InputReference column) {
        columns.set(column.index());
      }
    }
  }
}
