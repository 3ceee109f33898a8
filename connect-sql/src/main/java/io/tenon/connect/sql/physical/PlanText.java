package io.tenon.connect.sql.physical;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.sql.analyzer.ExpressionTrees;
import io.tenon.connect.sql.eval.DeclaredTypes;
import io.tenon.connect.sql.logical.ExpressionText;
import io.tenon.connect.sql.logical.LogicalPlan;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.logical.PlanNode.AggregateNode;
import io.tenon.connect.sql.logical.PlanNode.ScanNode;
import io.tenon.connect.sql.logical.PlanNode.SinkNode;
import io.tenon.connect.sql.logical.RowField;
import io.tenon.connect.sql.logical.TopicColumn;
import io.tenon.connect.sql.logical.TopicProperties;
import io.tenon.connect.sql.logical.TopicRelation;
import io.tenon.connect.sql.tree.Expression;
import io.tenon.connect.sql.tree.InputReference;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Describes all that a statement's state and results depend on, one line for each step. The stored
 * plan holds these lines, and a changed script may go on from its state only if they are the same.
 */
public final class PlanText {
  private PlanText() {}

  /**
   * A stream keeps no state, so only its two ends are described, and the steps between may change.
   */
  public static List<String> of(SinkNode sink, PhysicalPlan plan) {
    List<String> lines = new ArrayList<>();
    BitSet needed = new BitSet();
    for (PlanNode step : LogicalPlan.lineage(sink)) {
      if (sink.isTable() && !(step instanceof PlanNode.StatementNode)) {
        lines.add(
            0,
            describe(
                step,
                step instanceof ScanNode && step.isTable() ? plan.neededColumns(step) : needed));
      } else if (step instanceof ScanNode scan) {
        lines.add(0, "read " + scan.relation().topic().name() + start(scan));
      } else if (step instanceof SinkNode) {
        lines.add(0, "write " + sink.relation().topic().name());
      }
      if (step instanceof PlanNode.UnaryNode unary) {
        needed = ColumnPruning.neededOfInput(unary, needed);
      }
    }
    return lines;
  }

  /** The columns are those that this statement needs of the step, or those that a table stores. */
  private static String describe(PlanNode step, BitSet needed) {
    if (step instanceof ScanNode scan) {
      if (scan.isTable()) {
        IntStream.of(scan.relation().indexesOf(TopicColumn.RecordPart.KEY)).forEach(needed::set);
      }
      return ("read " + topic(scan.relation(), needed) + start(scan))
          + (scan.isTable() ? " into " + scan.stateName() + ttl(scan.ttl()) : "");
    } else if (step instanceof PlanNode.EventTimeNode eventTime) {
      return "time " + expressions(List.of(eventTime.time()));
    } else if (step instanceof PlanNode.FilterNode filter) {
      return "filter " + expressions(List.of(filter.condition()));
    } else if (step instanceof PlanNode.ExplodeNode explode) {
      return "explode " + expressions(explode.calls());
    } else if (step instanceof PlanNode.ProjectNode project) {
      return "select "
          + IntStream.range(0, project.columns().size())
              .filter(i -> needed.get(RowField.FIRST_COLUMN + i))
              .mapToObj(
                  i ->
                      ExpressionText.of(project.columns().get(i))
                          + " AS "
                          + field(project.fields().get(RowField.FIRST_COLUMN + i)))
              .collect(joining(", "));
    } else if (step instanceof AggregateNode aggregate) {
      return ("group by "
              + expressions(aggregate.keys())
              + " compute "
              + expressions(aggregate.calls()))
          + (" into " + aggregate.stateName() + ttl(aggregate.ttl()));
    }
    TopicRelation result = ((SinkNode) step).relation();
    // Readers see the exact spelling of a result's fields.
    return ("write " + topic(result, new BitSet()))
        + result.columns().stream()
            .map(
                column ->
                    column.name() + (column.part() == TopicColumn.RecordPart.KEY ? " KEY" : ""))
            .collect(joining(", ", " (", ")"))
        + Stream.of(result.topic().keySchemaName(), result.topic().valueSchemaName())
            .filter(Objects::nonNull)
            .map(name -> " named " + name)
            .collect(joining());
  }

  /** Gives the types of the columns too, since an accumulator's bytes depend on them. */
  private static String expressions(List<? extends Expression> expressions) {
    return ExpressionText.of(expressions)
        + expressions.stream()
            .flatMap(each -> ExpressionTrees.nodes(each).stream())
            .filter(InputReference.class::isInstance)
            .map(column -> DeclaredTypes.notation(((InputReference) column).type()))
            .collect(joining(", ", " [", "]"));
  }

  private static String topic(TopicRelation relation, BitSet columns) {
    TopicProperties topic = relation.topic();
    return (topic.name()
            + " as "
            + topic.keyFormat()
            + "/"
            + topic.valueFormat()
            + (topic.wrapsValue() ? "" : " unwrapped"))
        + (columns.isEmpty()
            ? ""
            : columns.stream()
                .mapToObj(i -> column(relation, i))
                .collect(joining(", ", " (", ")")));
  }

  private static String column(TopicRelation relation, int index) {
    String field = field(relation.fields().get(index));
    TopicColumn column = index < RowField.FIRST_COLUMN ? null : relation.column(index);
    if (column == null || column.part() == TopicColumn.RecordPart.VALUE) {
      return field;
    }
    return field + " " + column.part() + (column.header() == null ? "" : " " + column.header());
  }

  private static String field(RowField field) {
    return field.name().toUpperCase(Locale.ROOT) + " " + DeclaredTypes.notation(field.type());
  }

  private static String start(ScanNode scan) {
    long start = scan.relation().topic().startFrom();
    return start == TopicProperties.EARLIEST
        ? ""
        : " from " + (start == TopicProperties.LATEST ? "latest" : Instant.ofEpochMilli(start));
  }

  /** The length of a TTL may change, since each entry stores when it was written. */
  private static String ttl(@Nullable Duration ttl) {
    return ttl == null ? "" : " with a TTL";
  }
}
