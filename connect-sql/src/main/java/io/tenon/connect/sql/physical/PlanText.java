package io.tenon.connect.sql.physical;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.format.MessageFormat;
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
import io.tenon.connect.sql.logical.TopicFormat;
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
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Describes a statement, one line for each step. The stored plan holds these lines, so that a
 * changed script can be compared with the one that built its state. They are a stored format.
 */
public final class PlanText {
  private final PhysicalPlan plan;

  private final Extent extent;

  private final Set<String> describedJoins = new HashSet<>();

  /** Which text is being made. */
  private enum Extent {
    QUERY,
    STATE,
    VERSION_1
  }

  private PlanText(PhysicalPlan plan, Extent extent) {
    this.plan = plan;
    this.extent = extent;
  }

  /** Describes every step. */
  public static List<String> ofQuery(SinkNode sink, PhysicalPlan plan) {
    return new PlanText(plan, Extent.QUERY).lines(sink, new BitSet(), true);
  }

  /** Describes the steps that must stay as they are for the statement's state to stay right. */
  public static List<String> ofState(SinkNode sink, PhysicalPlan plan) {
    return new PlanText(plan, Extent.STATE).lines(sink, new BitSet(), false);
  }

  /** Version 1 of the stored plan has every step, except those after a stream's last join. */
  public static List<String> ofVersion1(SinkNode sink, PhysicalPlan plan) {
    return new PlanText(plan, Extent.VERSION_1).lines(sink, new BitSet(), sink.isTable());
  }

  /** Returns whether two texts of a query write other columns, or write them in another way. */
  public static boolean changesColumns(List<String> former, List<String> current) {
    return !former.get(former.size() - 1).equals(current.get(current.size() - 1));
  }

  /** Returns whether the current query's conditions may leave out a row that the former kept. */
  public static boolean changesFilter(List<String> former, List<String> current) {
    int end = current.size();
    while (end > 0 && !current.get(end - 1).startsWith("filter ")) {
      end--;
    }
    return end > former.size() || !current.subList(0, end).equals(former.subList(0, end));
  }

  /**
   * Describes a step after its inputs.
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
              neededOfInput(new Edge(step, i), needed),
              feedsState || step instanceof AggregateNode));
    }
    // The order of the INSERTs that make a union does not matter.
    inputs.sort(Comparator.comparing(List::toString));
    List<String> lines = new ArrayList<>(inputs.stream().flatMap(List::stream).toList());
    Stream.ofNullable(line(step, needed, feedsState)).forEach(lines::add);
    return lines;
  }

  private @Nullable String line(PlanNode step, BitSet needed, boolean feedsState) {
    if (step instanceof ScanNode && step.isTable()) {
      return describe(step, plan.neededColumns(step));
    } else if (feedsState && extent != Extent.STATE) {
      return describe(
          step, extent == Extent.QUERY && step.retracts() ? withComputed(step, needed) : needed);
    } else if (step instanceof ScanNode scan) {
      return "read " + scan.relation().topic().name() + start(scan);
    } else if (step instanceof SinkNode sink) {
      return "write "
          + (sink.isTable() ? keyOf(sink.relation()) : sink.relation().topic().name())
          + positionsOf(sink.relation());
    } else if (step instanceof AggregateNode
        || (feedsState && step instanceof PlanNode.EventTimeNode)) {
      return describe(step, needed);
    }
    return feedsState ? lineBeforeState(step, needed) : null;
  }

  /** Describes a stateless step before a store, if the store depends on it. */
  private @Nullable String lineBeforeState(PlanNode step, BitSet needed) {
    if (step.retracts()) {
      return describe(step, withComputed(step, needed));
    }
    int firstOwn =
        step instanceof PlanNode.ExplodeNode explode
            ? explode.input().fields().size()
            : RowField.FIRST_COLUMN;
    boolean makesKey = !(step instanceof PlanNode.FilterNode) && needed.nextSetBit(firstOwn) >= 0;
    return makesKey ? describe(step, needed) : null;
  }

  /** Of rows that are never retracted, the state depends only on what their keys are made from. */
  private BitSet neededOfInput(Edge edge, BitSet needed) {
    PlanNode step = edge.step();
    if (extent != Extent.STATE || edge.input().retracts()) {
      return ColumnPruning.neededOfInput(edge, needed);
    }
    BitSet ofKeys = new BitSet();
    if (step instanceof AggregateNode aggregate) {
      aggregate.keys().forEach(key -> ColumnPruning.addReads(key, ofKeys));
    } else if (step instanceof JoinNode join) {
      join.keys(edge.side()).forEach(key -> ColumnPruning.addReads(key, ofKeys));
    } else if (step instanceof PlanNode.ProjectNode
        || needed.length() > edge.input().fields().size()) {
      return ColumnPruning.neededOfInput(edge, needed);
    } else {
      return needed;
    }
    return ofKeys;
  }

  /** A row is absent if any of its columns cannot be computed, whichever statement needs that. */
  private BitSet withComputed(PlanNode step, BitSet needed) {
    BitSet columns = (BitSet) needed.clone();
    if (step instanceof PlanNode.ProjectNode project) {
      plan.neededColumns(step).stream()
          .filter(i -> i >= RowField.FIRST_COLUMN)
          .filter(
              i -> !(project.columns().get(i - RowField.FIRST_COLUMN) instanceof InputReference))
          .forEach(columns::set);
    }
    return columns;
  }

  /** The rows of a table's topic are replaced only by records with the very same key. */
  private static String keyOf(TopicRelation table) {
    return topic(table, new BitSet())
        + table.columns().stream()
            .filter(column -> column.part() == TopicColumn.RecordPart.KEY)
            .map(column -> column.name() + " " + DeclaredTypes.notation(column.type()))
            .collect(joining(", ", " keyed by ", ""))
        + schemaOf(table.topic().key());
  }

  private static String schemaOf(TopicFormat format) {
    String name = format.properties().get(MessageFormat.FULL_NAME);
    String id = format.properties().get(MessageFormat.SCHEMA_ID);
    return (name == null ? "" : " named " + name) + (id == null ? "" : " of schema " + id);
  }

  /** Where messages name no fields, a reader could not tell a topic's old columns from its new. */
  private static String positionsOf(TopicRelation result) {
    return result.topic().valueFormat().has(MessageFormat.Trait.POSITIONAL)
        ? IntStream.of(result.indexesOf(TopicColumn.RecordPart.VALUE))
            .mapToObj(i -> column(result, i))
            .collect(joining(", ", " in " + format(result.topic().value()) + " order (", ")"))
        : "";
  }

  private static String format(TopicFormat format) {
    return format.encoding().entrySet().stream()
        .map(property -> "," + property.getKey() + "=" + property.getValue())
        .collect(joining("", format.format().name(), ""));
  }

  /** A join stores the columns that any statement needs of it. */
  private List<String> lines(JoinNode join) {
    List<String> lines = new ArrayList<>();
    StringBuilder line = new StringBuilder(join.type() + " join");
    for (JoinSide side : JoinSide.values()) {
      PlanNode input = join.input(side);
      lines.addAll(
          lines(input, neededOfInput(new Edge(join, side.index), plan.neededColumns(join)), true));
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
  private @Nullable String describe(PlanNode step, BitSet needed) {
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
      Stream<String> columns =
          IntStream.range(0, project.columns().size())
              .filter(i -> needed.get(RowField.FIRST_COLUMN + i))
              .mapToObj(
                  i ->
                      ExpressionText.of(project.columns().get(i))
                          + " AS "
                          + field(project.fields().get(RowField.FIRST_COLUMN + i)));
      // Where the order of stored columns matters, the line of their join has it.
      return "select "
          + (extent == Extent.STATE ? columns.sorted() : columns).collect(joining(", "));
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
        + schemaOf(result.topic().key())
        + schemaOf(result.topic().value());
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
            + format(topic.key())
            + "/"
            + format(topic.value())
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
