package io.tenon.connect.sql.physical;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.sql.logical.LogicalPlan;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.logical.PlanNode.AggregateNode;
import io.tenon.connect.sql.logical.PlanNode.ScanNode;
import io.tenon.connect.sql.logical.PlanNode.UnaryNode;
import io.tenon.connect.sql.logical.RowField;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A logical plan with its edges reversed, so that it can be followed as records flow. */
public final class PhysicalPlan {
  private final LogicalPlan logical;
  private final IdentityHashMap<PlanNode, List<UnaryNode>> consumers = new IdentityHashMap<>();
  private final List<ScanNode> scans = new ArrayList<>();
  private final List<AggregateNode> aggregates = new ArrayList<>();
  private final IdentityHashMap<PlanNode, BitSet> neededColumns = new IdentityHashMap<>();

  public PhysicalPlan(LogicalPlan logical) {
    this.logical = logical;
    logical.sinks().forEach(this::add);
    consumers.keySet().forEach(this::findNeededColumns);
  }

  public LogicalPlan logical() {
    return logical;
  }

  /** Streams numbers its sub-topologies in this order, so it is the order of their names. */
  public List<Fragment> fragments() {
    List<Fragment> fragments = new ArrayList<>();
    scans.stream()
        .collect(Collectors.groupingBy(scan -> scan.relation().topic().name()))
        .forEach((topic, heads) -> fragments.add(new Fragment.SourceFragment(topic, heads)));
    aggregates.forEach(aggregate -> fragments.add(new Fragment.ShuffleFragment(aggregate)));
    fragments.sort(Comparator.comparing(Fragment::name));
    return fragments;
  }

  public List<ScanNode> scans() {
    return List.copyOf(scans);
  }

  public List<AggregateNode> aggregates() {
    return List.copyOf(aggregates);
  }

  public List<UnaryNode> consumersOf(PlanNode node) {
    return requireNonNull(consumers.get(node));
  }

  /** Returns the steps after a fragment's heads. An aggregate among them ends in its shuffle. */
  public Stream<UnaryNode> stepsOf(Fragment fragment) {
    return fragment.heads().stream().flatMap(this::stepsAfter);
  }

  /** Returns the indexes of the columns that any later step reads. The others are left null. */
  public BitSet neededColumns(PlanNode node) {
    return (BitSet) requireNonNull(neededColumns.get(node)).clone();
  }

  private Stream<UnaryNode> stepsAfter(PlanNode node) {
    return consumersOf(node).stream()
        .flatMap(
            step ->
                step instanceof AggregateNode
                    ? Stream.of(step)
                    : Stream.concat(Stream.of(step), stepsAfter(step)));
  }

  private void add(PlanNode node) {
    if (consumers.putIfAbsent(node, new ArrayList<>()) != null) {
      return;
    }
    if (node instanceof UnaryNode step) {
      add(step.input());
      consumersOf(step.input()).add(step);
    }
    if (node instanceof ScanNode scan) {
      scans.add(scan);
    } else if (node instanceof AggregateNode aggregate) {
      aggregates.add(aggregate);
    }
  }

  private BitSet findNeededColumns(PlanNode node) {
    BitSet needed = neededColumns.get(node);
    if (needed == null) {
      needed = new BitSet();
      needed.set(RowField.ROWTIME);
      for (UnaryNode consumer : consumersOf(node)) {
        needed.or(ColumnPruning.neededOfInput(consumer, findNeededColumns(consumer)));
      }
      neededColumns.put(node, needed);
    }
    return needed;
  }
}
