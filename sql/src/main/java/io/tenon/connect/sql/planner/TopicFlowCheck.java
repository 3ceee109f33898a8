package io.tenon.connect.sql.planner;

import io.tenon.connect.sql.logical.LogicalPlan;
import io.tenon.connect.sql.logical.PlanNode.SinkNode;
import io.tenon.connect.sql.logical.TopicRelation;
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
      TopicRelation source = LogicalPlan.sourceOf(sink).relation();
      TopicRelation other = read.putIfAbsent(source.topic().name(), source);
      if (other != null && other.topic().startFrom() != source.topic().startFrom()) {
        throw source
            .location()
            .semanticError(
                "it shares its topic with " + other.name() + ", so give both the same START_FROM");
      } else if (reaches(
          plan, sink.relation().topic().name(), source.topic().name(), new HashSet<>())) {
        throw sink.relation()
            .location()
            .semanticError(
                "the script would read its own output without end, through the topic "
                    + sink.relation().topic().name()
                    + "; write to another KAFKA_TOPIC");
      }
      requireSoleWriter(plan, sink);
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
                .filter(sink -> LogicalPlan.sourceOf(sink).relation().topic().name().equals(from))
                .anyMatch(sink -> reaches(plan, sink.relation().topic().name(), to, visited)));
  }
}
