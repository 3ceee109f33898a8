package io.tenon.connect.sql.planner;

import io.tenon.connect.sql.logical.LogicalPlan;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.logical.PlanNode.SinkNode;
import io.tenon.connect.sql.logical.TopicRelation;
import io.tenon.connect.sql.tree.SemanticException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Checks how a script's statements use its topics together. */
final class TopicFlowCheck {
  private TopicFlowCheck() {}

  static void run(LogicalPlan plan) {
    Map<String, TopicRelation> read = new HashMap<>();
    for (SinkNode sink : plan.sinks()) {
      for (PlanNode.ScanNode scan : LogicalPlan.sourcesOf(sink)) {
        TopicRelation source = scan.relation();
        TopicRelation other = read.putIfAbsent(source.topic().name(), source);
        if (other != null && other.topic().startFrom() != source.topic().startFrom()) {
          throw source
              .location()
              .semanticError(
                  "it shares its topic with "
                      + other.name()
                      + ", so give both the same START_FROM");
        } else if (reaches(
            plan, sink.relation().topic().name(), source.topic().name(), new HashSet<>())) {
          throw loop(sink.relation());
        } else if (scan.skipsOwnRecords()) {
          requireOnlyInserts(plan, source);
        }
      }
      requireSoleWriter(plan, sink);
    }
  }

  /** Throws if the rows that an INSERT adds to a stream derive from that stream. */
  static void requireNoLoop(PlanNode rows, PlanNode.UnionNode stream, TopicRelation target) {
    if (LogicalPlan.lineage(rows).stream()
        .anyMatch(
            step ->
                step instanceof PlanNode.UnionNode union && union.inputs() == stream.inputs())) {
      throw loop(target);
    }
  }

  private static SemanticException loop(TopicRelation written) {
    return written
        .location()
        .semanticError(
            "the script would read its own output without end, through the topic "
                + written.topic().name()
                + "; write to another KAFKA_TOPIC");
  }

  /** A stream that takes inserts directly would not see what another statement writes there. */
  private static void requireOnlyInserts(LogicalPlan plan, TopicRelation stream) {
    for (SinkNode sink : plan.sinks()) {
      TopicRelation written = sink.relation();
      if (written.topic().name().equals(stream.topic().name())
          && !written.name().equals(stream.name())) {
        throw written
            .location()
            .semanticError(
                "it shares its topic with " + stream.name() + "; use INSERT INTO " + stream.name());
      }
    }
  }

  /** Two statements that wrote one table's topic would overwrite and delete each other's rows. */
  private static void requireSoleWriter(LogicalPlan plan, SinkNode sink) {
    for (SinkNode other : plan.sinks()) {
      if (sink.isTable()
          && !other.statement().equals(sink.statement())
          && other.relation().topic().name().equals(sink.relation().topic().name())) {
        throw sink.relation()
            .location()
            .semanticError(
                other.statement() + " writes its topic too; give a table a KAFKA_TOPIC of its own");
      }
    }
  }

  /** Returns whether records of one topic lead to records of another, or the two are the same. */
  private static boolean reaches(LogicalPlan plan, String from, String to, Set<String> visited) {
    return from.equals(to)
        || (visited.add(from)
            && plan.sinks().stream()
                .filter(
                    sink ->
                        LogicalPlan.sourcesOf(sink).stream()
                            .anyMatch(scan -> scan.relation().topic().name().equals(from)))
                .anyMatch(sink -> reaches(plan, sink.relation().topic().name(), to, visited)));
  }
}
