package io.tenon.connect.sql.time;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.sql.execution.FragmentEnvironment;
import io.tenon.connect.sql.execution.Operator;
import io.tenon.connect.sql.format.TopicRecord;
import io.tenon.connect.sql.logical.EventTime;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.logical.RowField;
import io.tenon.connect.sql.physical.Edge;
import java.time.Instant;
import java.util.Set;
import java.util.TreeSet;

/**
 * Judges the source record that is being processed, before its rows enter a shuffle. It looks ahead
 * to every window and join that they may reach, since only here are the record's bytes at hand. A
 * late record goes to its topic once, however many statements it is late for.
 */
public final class LateRecord {
  private final FragmentEnvironment fragment;
  private final Set<String> statements = new TreeSet<>();
  private String times = "";

  public LateRecord(FragmentEnvironment fragment) {
    this.fragment = fragment;
  }

  /** Returns an operator that judges the rows which take this edge, and passes all of them on. */
  public Operator judge(Edge edge, Operator next) {
    Edge[] later = fragment.task().plan().time().latenessAfter(edge).toArray(Edge[]::new);
    if (later.length == 0) {
      return next;
    }
    return (before, after, time) -> {
      long watermark = (Long) requireNonNull(requireNonNull(after)[RowField.WATERMARK]);
      for (int i = 0; watermark > time && i < later.length; i++) {
        PlanNode.ShuffledNode step = (PlanNode.ShuffledNode) later[i].step();
        if (EventTime.isLate(step, later[i].side(), time, watermark)) {
          fragment.effects().defer(() -> note(step.statement(), time, watermark));
        }
      }
      next.process(before, after, time);
    };
  }

  /** Sends and counts the record if it was late. Call this after its effects have been applied. */
  public void send(TopicRecord record) {
    if (!statements.isEmpty()) {
      statements.forEach(statement -> fragment.task().metricsOf(statement).late.increment());
      fragment
          .badRecords()
          .sendLate(record, "it is late for " + String.join(" and ", statements) + ": " + times);
      statements.clear();
    }
  }

  private void note(String statement, long time, long watermark) {
    statements.add(statement);
    times =
        "its time is "
            + Instant.ofEpochMilli(time)
            + ", and its partition's watermark had reached "
            + Instant.ofEpochMilli(watermark)
            + ", by its own records or while it was idle. A longer GRACE PERIOD would take such"
            + " records";
  }
}
