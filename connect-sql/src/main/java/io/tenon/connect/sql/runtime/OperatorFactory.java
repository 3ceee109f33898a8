package io.tenon.connect.sql.runtime;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.sql.format.SourceDecoder;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.logical.PlanNode.AggregateNode;
import io.tenon.connect.sql.logical.PlanNode.ScanNode;
import io.tenon.connect.sql.logical.PlanNode.SinkNode;
import io.tenon.connect.sql.logical.PlanNode.StatementNode;
import io.tenon.connect.sql.logical.PlanNode.UnaryNode;
import io.tenon.connect.sql.physical.Fragment;
import io.tenon.connect.sql.state.HeapBudget.HeapShare;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the operators of one fragment for one partition. */
final class OperatorFactory {
  /** The combiners that have been built. Each must be flushed before a commit. */
  final List<GroupCombiner> combiners = new ArrayList<>();

  private final TaskEnvironment task;
  private final FragmentContext context;
  private final HeapShare heap;
  private final EffectLog effects = new EffectLog();
  private final BadRecordPolicy badRecords;

  /** Names the group whose row is being computed. It is null in a source fragment. */
  private @Nullable Supplier<String> currentGroup;

  OperatorFactory(TaskEnvironment task, FragmentContext context, HeapShare heap) {
    this.task = task;
    this.context = context;
    this.heap = heap;
    badRecords = new BadRecordPolicy(task, context);
  }

  FragmentInput build(Fragment fragment) {
    if (fragment instanceof Fragment.SourceFragment source) {
      return new SourceReader(
          source.heads().stream().map(this::scan).toList(), task.run(), effects, badRecords);
    }
    AggregateNode aggregate = ((Fragment.ShuffleFragment) fragment).aggregate();
    return new GroupMerger(
        aggregate,
        task,
        effects,
        heap,
        context,
        group -> {
          currentGroup = group;
          return guarded(aggregate.statement(), after(aggregate));
        });
  }

  private SourceReader.Scan scan(ScanNode node) {
    Operator next = after(node);
    return new SourceReader.Scan(
        new SourceDecoder(node.relation(), task.plan().neededColumns(node), task.options()),
        node.isTable() ? new TableMaterializer(node, task, effects, heap, context, next) : null,
        next,
        readersOf(node).distinct().map(task::metricsOf).toList());
  }

  private Stream<String> readersOf(PlanNode node) {
    return task.plan().consumersOf(node).stream()
        .flatMap(
            step ->
                step instanceof StatementNode start
                    ? Stream.of(start.statement())
                    : readersOf(step));
  }

  /** Returns one operator that feeds all the steps that read this one. */
  private Operator after(PlanNode node) {
    List<Operator> next = task.plan().consumersOf(node).stream().map(this::operator).toList();
    return next.size() == 1
        ? next.get(0)
        : (before, after, time) -> next.forEach(each -> each.process(before, after, time));
  }

  private Operator operator(UnaryNode node) {
    if (node instanceof StatementNode start) {
      StatementMetrics metrics = task.metricsOf(start.statement());
      Operator next = guarded(start.statement(), after(node));
      return (before, after, time) -> {
        metrics.recordsIn.increment();
        next.process(before, after, time);
      };
    } else if (node instanceof PlanNode.EventTimeNode eventTime) {
      return RowOperators.eventTime(eventTime, after(node));
    } else if (node instanceof PlanNode.FilterNode filter) {
      return RowOperators.filter(filter, after(node));
    } else if (node instanceof PlanNode.ProjectNode project) {
      return RowOperators.project(project, task.plan().neededColumns(node), after(node));
    } else if (node instanceof PlanNode.ExplodeNode explode) {
      return RowOperators.explode(explode, after(node));
    } else if (node instanceof AggregateNode aggregate) {
      GroupCombiner combiner = new GroupCombiner(aggregate, task, effects, heap, context);
      combiners.add(combiner);
      return combiner;
    }
    SinkNode sink = (SinkNode) node;
    return guarded(sink.statement(), new SinkOperator(sink, task, effects, context));
  }

  /**
   * Handles a statement's bad rows. A source record is bad as a whole, so the statement is only
   * blamed for it. A group's row is left out of this statement alone.
   */
  private Operator guarded(String statement, Operator next) {
    StatementMetrics metrics = task.metricsOf(statement);
    Supplier<String> group = currentGroup;
    if (group != null) {
      return new BadRowIsolator(
          next,
          effects,
          cause -> {
            metrics.bad.increment();
            badRecords.rejectGroup(statement, group.get(), cause);
          });
    }
    return (before, after, time) -> {
      try {
        next.process(before, after, time);
      } catch (BadRecordException e) {
        effects.blame(metrics);
        throw e;
      }
    };
  }
}
