package io.tenon.connect.sql.physical;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.sql.analyzer.ExpressionTrees;
import io.tenon.connect.sql.eval.DeclaredTypes;
import io.tenon.connect.sql.logical.ExpressionText;
import io.tenon.connect.sql.logical.JoinMethod;
import io.tenon.connect.sql.logical.JoinNode;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.logical.PlanNode.AggregateNode;
import io.tenon.connect.sql.logical.PlanNode.ScanNode;
import io.tenon.connect.sql.logical.PlanNode.SinkNode;
import io.tenon.connect.sql.logical.RowField;
import io.tenon.connect.sql.logical.TopicColumn;
import io.tenon.connect.sql.logical.TopicProperties;
import io.tenon.connect.sql.logical.TopicRelation;
import io.tenon.connect.sql.logical.WindowSpec;
import io.tenon.connect.sql.script.JoinSide;
import io.tenon.connect.sql.tree.Expression;
import io.tenon.connect.sql.tree.InputReference;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Describes all that a statement's state and results depend on, one line for each step. The stored
 * plan holds these lines, and a changed script may go on from its state only if they are the same.
 */
public final class PlanText {
  private final PhysicalPlan plan;
  private final Set<String> describedJoins = new HashSet<>();

  private PlanText(PhysicalPlan plan) {
    this.plan = plan;
  }

  public static List<String> of(SinkNode sink, PhysicalPlan plan) {
    return new PlanText(plan).lines(sink, new BitSet(), sink.isTable());
  }

  /**
   * Describes a step after its inputs. The steps between a stream's last join, or its source, and
   * its topic feed no state, and are left out so that they may change.
   *
   * @param needed the columns that this statement needs of the step
   */
  private List<String> lines(PlanNode step, BitSet needed, boolean feedsState) {
    if (step instanceof JoinNode join) {
      return describedJoins.add(join.stateName())
          ? lines(join)
          : List.of("join into " + join.stateName());
    }
    List<List<String>> inputs = new ArrayList<>();
    for (int i = 0; i < step.inputs().size(); i++) {
      inputs.add(
          lines(
              step.inputs().get(i),
              ColumnPruning.neededOfInput(new Edge(step, i), needed),
              feedsState));
    }
    // The order of the INSERTs that make a union does not matter.
    inputs.sort(Comparator.comparing(List::toString));
    List<String> lines = new ArrayList<>(inputs.stream().flatMap(List::stream).toList());
    if (feedsState) {
      Stream.ofNullable(
              describe(
                  step,
                  step instanceof ScanNode && step.isTable() ? plan.neededColumns(step) : needed))
          .forEach(lines::add);
    } else if (step instanceof ScanNode scan) {
      lines.add("read " + scan.relation().topic().name() + start(scan));
    } else if (step instanceof SinkNode sink) {
      lines.add("write " + sink.relation().topic().name());
    }
    return lines;
  }

  /** A join stores the columns that any statement needs of it. */
  private List<String> lines(JoinNode join) {
    List<String> lines = new ArrayList<>();
    StringBuilder line = new StringBuilder(join.type() + " join");
    for (JoinSide side : JoinSide.values()) {
      PlanNode input = join.input(side);
      lines.addAll(
          lines(
              input,
              ColumnPruning.neededOfInput(new Edge(join, side.index), plan.neededColumns(join)),
              true));
      line.append(
              plan.carriedColumns(join, side).stream()
                  .mapToObj(i -> field(input.fields().get(i)))
                  .collect(joining(", ", " (", ")")))
          .append(" by ")
          .append(expressions(join.keys(side)));
    }
    Expression residual = join.residual();
    lines.add(
        line
            + (residual == null ? "" : " where " + expressions(List.of(residual)))
            + method(join)
            + " into "
            + join.stateName());
    return lines;
  }

  private static String method(JoinNode join) {
    if (join.method() instanceof JoinMethod.Within within) {
      return " within "
          + within.beforeMs()
          + ", "
          + within.afterMs()
          + (within.padsAtOnce() ? "" : " grace " + within.graceMs());
    } else if (join.method() instanceof JoinMethod.ForeignKey foreignKey) {
      return foreignKey.leftIdentity().stream()
          .map(i -> field(join.left().fields().get(i)))
          .collect(joining(", ", " keyed by ", ""));
    }
    return join.method() instanceof JoinMethod.AsOf asOf ? " as of, grace " + asOf.graceMs() : "";
  }

  private static String window(@Nullable WindowSpec window) {
    return window == null
        ? ""
        : (" in " + window.kind() + " windows of " + window.sizeMs() + " by " + window.advanceMs())
            + (" grace " + window.graceMs() + (window.emitsFinal() ? " final" : ""));
  }

  /** The columns are those that this statement needs of the step, or those that a table stores. */
  private static @Nullable String describe(PlanNode step, BitSet needed) {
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
          + (window(aggregate.window()) + " into " + aggregate.stateName() + ttl(aggregate.ttl()));
    }
    return step instanceof SinkNode sink ? describe(sink.relation()) : null;
  }

  private static String describe(TopicRelation result) {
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
            + (topic.wrapsValue() ? "" : " unwrapped")
            + (topic.window() == null ? "" : " windowed by " + topic.window().sizeMs()))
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
