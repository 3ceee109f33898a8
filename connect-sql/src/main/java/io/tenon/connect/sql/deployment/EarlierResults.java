package io.tenon.connect.sql.deployment;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.sql.analyzer.ExpressionTrees;
import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.eval.DeclaredTypes;
import io.tenon.connect.sql.logical.EventTime;
import io.tenon.connect.sql.logical.LogicalPlan;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.logical.PlanNode.SinkNode;
import io.tenon.connect.sql.logical.RowField;
import io.tenon.connect.sql.logical.ScriptPart;
import io.tenon.connect.sql.logical.TopicColumn;
import io.tenon.connect.sql.logical.TopicRelation;
import io.tenon.connect.sql.logical.WindowedKey;
import io.tenon.connect.sql.physical.PhysicalPlan;
import io.tenon.connect.sql.physical.TimePlan;
import io.tenon.connect.sql.tree.Expression;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides how added statements get the results of earlier ones. A topic is the cheaper way, and has
 * rows whose sources have expired. But it has no watermarks, does not show what is still on its
 * way, and may hold records of an earlier query or run. Where that matters, the result is computed
 * again from its sources. Where that would give other rows too, the statement is refused.
 */
final class EarlierResults {
  private final LogicalPlan script;
  private final Set<String> added;
  private final Set<String> mixed;
  private final Predicate<PlanNode.ScanNode> isWhole;
  private final Set<String> recomputed = new TreeSet<>();
  private final IdentityHashMap<PlanNode, Set<Demand>> visited = new IdentityHashMap<>();

  /**
   * What the later steps ask of a step's rows.
   *
   * @param isDirect whether they need the watermarks or the progress of the rows' sources
   * @param table the table that is being computed again, and so needs every record, or else null
   */
  private record Demand(boolean isDirect, @Nullable String table) {}

  private EarlierResults(
      LogicalPlan script,
      Set<String> added,
      Set<String> mixed,
      Predicate<PlanNode.ScanNode> isWhole) {
    this.script = script;
    this.added = added;
    this.mixed = mixed;
    this.isWhole = isWhole;
  }

  /**
   * Returns the part of the added statements. Throws {@link OptionException}.
   *
   * @param mixed the statements whose topics hold records of an earlier query or run
   * @param isWhole tells whether a source still has every record that the script has read of it
   */
  static ScriptPart partOf(
      Set<String> added,
      LogicalPlan script,
      Set<String> mixed,
      Predicate<PlanNode.ScanNode> isWhole) {
    EarlierResults results = new EarlierResults(script, added, mixed, isWhole);
    script.sinks().stream()
        .filter(results::isAdded)
        .forEach(sink -> results.visit(sink, new Demand(false, null)));
    return new ScriptPart(added, results.recomputed);
  }

  /** Throws {@link OptionException} if a part would compute a random value of another again. */
  static void requireRepeatable(PhysicalPlan plan) {
    Set<PlanNode> running = LogicalPlan.newStepSet();
    plan.logical().sinks().forEach(sink -> running.addAll(LogicalPlan.lineage(sink)));
    for (SinkNode sink : plan.logical().recomputed()) {
      LogicalPlan.lineage(sink).stream()
          .filter(running::contains)
          .flatMap(step -> usedExpressions(step, plan))
          .flatMap(expression -> Stream.ofNullable(ExpressionTrees.unrepeatableCall(expression)))
          .findFirst()
          .ifPresent(
              call -> {
                throw refusal(
                    sink.relation(), call.location().text() + " gives another result each time");
              });
    }
  }

  private void visit(PlanNode step, Demand demand) {
    if (!visited.computeIfAbsent(step, first -> new HashSet<>()).add(demand)) {
      return;
    } else if (step instanceof PlanNode.StatementNode start) {
      read(start.input(), demand);
      return;
    } else if (step instanceof PlanNode.ScanNode scan) {
      requireWhole(scan, demand);
    }
    boolean goesByTime =
        EventTime.decides(step)
            || (step instanceof PlanNode.ShuffledNode shuffled && shuffled.expiryMs() > 0);
    for (PlanNode input : step.inputs()) {
      boolean isAwaited = TimePlan.ordersInputs(step) && input.isTable();
      visit(input, new Demand(demand.isDirect || goesByTime || isAwaited, demand.table));
    }
  }

  /** Visits the rows of a stream or a table that a statement names. */
  private void read(PlanNode rows, Demand demand) {
    List<SinkNode> earlier = writersOf(rows).filter(sink -> !isAdded(sink)).toList();
    if (earlier.isEmpty()) {
      visit(rows, demand);
      return;
    }
    TopicRelation relation = earlier.get(0).relation();
    boolean isWindowed = relation.topic().window() != null;
    boolean isDeclared = script.declared().contains(relation);
    boolean isMixed =
        !isDeclared
            && earlier.stream()
                .anyMatch(sink -> mixed.contains(ScriptPart.nameOf(sink.statement())));
    if (!demand.isDirect && !isWindowed && !isMixed) {
      if (!relation.isTable()) {
        requireWhole(new PlanNode.ScanNode(relation, "", null, false), demand);
      }
      writersOf(rows).filter(this::isAdded).forEach(sink -> visit(sink.input(), demand));
      return;
    } else if (!isDeclared
        && rows instanceof PlanNode.UnionNode
        && rows.inputs().stream().anyMatch(PlanNode.ScanNode.class::isInstance)) {
      throw refusal(
          relation, "its topic has rows of INSERT INTO ... VALUES among those of its query");
    }
    for (SinkNode sink : earlier) {
      requireSameRows(sink.input(), relation);
      recomputed.add(ScriptPart.nameOf(sink.statement()));
    }
    visit(
        rows,
        relation.isTable() && !isWindowed ? new Demand(demand.isDirect, relation.name()) : demand);
  }

  /** Checks the steps of one statement, down to where it reads its sources. */
  private static void requireSameRows(PlanNode step, TopicRelation relation) {
    if (TimePlan.ordersInputs(step)) {
      throw refusal(relation, "its join would take the table's rows of today");
    } else if (step instanceof PlanNode.AggregateNode aggregate && aggregate.ttl() != null) {
      throw refusal(relation, "the keys that its STATE_TTL has forgotten would return");
    } else if (!(step instanceof PlanNode.StatementNode)) {
      step.inputs().forEach(input -> requireSameRows(input, relation));
    }
  }

  private void requireWhole(PlanNode.ScanNode scan, Demand demand) {
    if (demand.table != null && (scan.ttl() != null || !isWhole.test(scan))) {
      throw refusal(
          script.relations().stream()
              .filter(each -> each.name().equals(demand.table))
              .findAny()
              .orElseThrow(),
          "the topic " + scan.relation().topic().name() + " would not give the same records again");
    }
  }

  private Stream<SinkNode> writersOf(PlanNode rows) {
    Set<PlanNode> parts = LogicalPlan.newStepSet();
    parts.add(rows);
    if (rows instanceof PlanNode.UnionNode) {
      for (PlanNode input : rows.inputs()) {
        parts.add(input);
        parts.add(input instanceof PlanNode.EventTimeNode time ? time.input() : input);
      }
    }
    return script.sinks().stream().filter(sink -> parts.contains(sink.input()));
  }

  private boolean isAdded(SinkNode sink) {
    return added.contains(ScriptPart.nameOf(sink.statement()));
  }

  private static Stream<? extends Expression> usedExpressions(PlanNode step, PhysicalPlan plan) {
    if (step instanceof PlanNode.FilterNode filter) {
      return Stream.of(filter.condition());
    } else if (step instanceof PlanNode.ExplodeNode explode) {
      return explode.calls().stream();
    } else if (step instanceof PlanNode.AggregateNode aggregate) {
      return Stream.concat(aggregate.keys().stream(), aggregate.calls().stream());
    } else if (step instanceof PlanNode.ProjectNode project) {
      return plan.neededColumns(step).stream()
          .filter(i -> i >= RowField.FIRST_COLUMN)
          .mapToObj(i -> project.columns().get(i - RowField.FIRST_COLUMN));
    }
    return Stream.empty();
  }

  private static OptionException refusal(TopicRelation relation, String cause) {
    return SqlOptions.mistake(
        relation.location(),
        "a statement that is added later has to compute "
            + relation.name()
            + " again, and "
            + cause
            + ". To take the records of its topic as they are, have that statement read this: "
            + declarationOf(relation));
  }

  private static String declarationOf(TopicRelation relation) {
    String key = relation.isTable() ? " PRIMARY KEY" : " KEY";
    WindowedKey window = relation.topic().window();
    String windowType =
        window == null
            ? ""
            : window.isSession()
                ? ", WINDOW_TYPE='SESSION'"
                : ", WINDOW_TYPE='TUMBLING', WINDOW_SIZE='" + window.sizeMs() + " MILLISECONDS'";
    return "CREATE SOURCE %s `%s_topic` (%s) WITH (KAFKA_TOPIC='%s', %s, %s%s%s);"
        .formatted(
            relation.isTable() ? "TABLE" : "STREAM",
            relation.name(),
            relation.columns().stream()
                .map(
                    column ->
                        "`"
                            + column.name()
                            + "` "
                            + DeclaredTypes.notation(column.type())
                            + (column.part() == TopicColumn.RecordPart.KEY ? key : ""))
                .collect(joining(", ")),
            relation.topic().name(),
            relation.topic().key().declaration("KEY"),
            relation.topic().value().declaration("VALUE"),
            relation.topic().wrapsValue() || !relation.topic().valueFormat().holdsRows()
                ? ""
                : ", WRAP_SINGLE_VALUE=false",
            windowType);
  }
}
