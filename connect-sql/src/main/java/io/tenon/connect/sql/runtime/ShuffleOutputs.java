package io.tenon.connect.sql.runtime;

import io.tenon.connect.sql.execution.FragmentEnvironment;
import io.tenon.connect.sql.execution.Operator;
import io.tenon.connect.sql.group.GroupCombiner;
import io.tenon.connect.sql.join.JoinChangeWriter;
import io.tenon.connect.sql.join.JoinRowWriter;
import io.tenon.connect.sql.logical.JoinNode;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.physical.Edge;
import io.tenon.connect.sql.physical.Fragment;
import io.tenon.connect.sql.physical.PhysicalPlan;
import io.tenon.connect.sql.shuffle.SenderProgress;
import io.tenon.connect.sql.shuffle.ShuffleWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The ways by which one fragment's rows enter shuffles. Each is built once, however many paths lead
 * to it.
 */
final class ShuffleOutputs {
  private final Fragment fragment;
  private final FragmentEnvironment environment;
  private final Map<Edge, ShuffleWriter> writers = new LinkedHashMap<>();
  private final Map<Edge, Operator> operators = new HashMap<>();
  private final List<Runnable> buffers = new ArrayList<>();

  ShuffleOutputs(Fragment fragment, FragmentEnvironment environment) {
    this.fragment = fragment;
    this.environment = environment;
  }

  /**
   * Returns the writer of an edge into a shuffled step, which from now on follows this progress
   * too.
   */
  ShuffleWriter writer(Edge edge, Supplier<@Nullable SenderProgress> progress) {
    ShuffleWriter writer =
        writers.computeIfAbsent(
            edge,
            absent -> new ShuffleWriter(new PhysicalPlan.SenderGroup(edge, fragment), environment));
    writer.addOrigin(progress);
    return writer;
  }

  /** Returns the operator that takes the rows of an edge into an aggregate or a join. */
  Operator operator(Edge edge, Supplier<@Nullable SenderProgress> progress) {
    ShuffleWriter writer = writer(edge, progress);
    return operators.computeIfAbsent(edge, absent -> create(edge, writer));
  }

  /** Sends all that is held, and then the progress. */
  void flush() {
    buffers.forEach(Runnable::run);
    writers.values().forEach(ShuffleWriter::flush);
  }

  private Operator create(Edge edge, ShuffleWriter writer) {
    if (edge.step() instanceof PlanNode.AggregateNode aggregate) {
      GroupCombiner combiner = new GroupCombiner(aggregate, environment, writer);
      buffers.add(combiner::flush);
      return combiner;
    }
    JoinNode join = (JoinNode) edge.step();
    if (!join.isTable()) {
      return new JoinRowWriter(join, edge.side(), environment, writer);
    }
    JoinChangeWriter changes = new JoinChangeWriter(join, edge.side(), environment, writer);
    buffers.add(changes::flush);
    return changes;
  }
}
