package io.tenon.connect.sql.planner;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.sql.logical.EventTime;
import io.tenon.connect.sql.logical.LogicalPlan;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.logical.WindowSpec;
import io.tenon.connect.sql.script.ScriptQuery;
import io.tenon.connect.sql.script.WindowClause;
import io.tenon.connect.sql.script.WindowKind;
import io.tenon.connect.sql.tree.NodeLocation;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Checks a query's WINDOW clause, and fills in its defaults. */
final class Windows {
  static final Duration DEFAULT_GRACE = Duration.ofHours(24);

  /** The limit on the windows that one row counts in. */
  private static final int MAX_OVERLAP = 10_000;

  private Windows() {}

  /** Returns null if the query has no window. */
  static @Nullable WindowSpec of(ScriptQuery query, PlannedRelation input, boolean aggregates) {
    WindowClause clause = query.window();
    NodeLocation emitFinal = query.emitFinal();
    if (clause == null) {
      if (emitFinal != null) {
        throw emitFinal.semanticError(
            "it needs a WINDOW clause in the same query, whose windows close");
      }
      return null;
    }
    NodeLocation location = clause.location();
    if (!aggregates) {
      throw location.semanticError("a window groups rows; add GROUP BY and an aggregate");
    } else if (input.node().isTable()) {
      throw location.semanticError(
          "only a stream has windows, since a table's rows change. Declare the topic as a STREAM,"
              + " or GROUP BY TUMBLE_START(time, '5 minutes')");
    }
    long size = clause.size().toMillis();
    long advance = advanceOf(clause);
    // A record within its grace can still join a session that ended one gap before it.
    long span = clause.kind() == WindowKind.SESSION ? 2 * size : size;
    Duration retention = clause.retention();
    long grace = emitFinal == null ? DEFAULT_GRACE.toMillis() : 0;
    if (clause.grace() != null) {
      grace = clause.grace().toMillis();
    } else if (retention != null) {
      grace = Math.max(0, Math.min(grace, retention.toMillis() - size));
    }
    if (retention != null && retention.toMillis() < size + grace) {
      throw location.semanticError("its RETENTION must be at least its size plus its GRACE PERIOD");
    }
    return new WindowSpec(
        clause.kind(),
        size,
        advance,
        grace,
        Math.max(span + grace, retention == null ? 0 : retention.toMillis()),
        emitFinal != null);
  }

  /**
   * Throws if rows get a new time after a shuffle, and time then decides what they meet. They come
   * from many partitions in no set order, so no watermark could say when a window is complete.
   */
  static void requireSourceTimes(LogicalPlan plan) {
    plan.sinks().stream()
        .flatMap(sink -> LogicalPlan.lineage(sink).stream())
        .filter(EventTime::decides)
        .flatMap(step -> EventTime.originsOf(step).stream())
        .forEach(
            origin -> {
              if (origin instanceof PlanNode.EventTimeNode retimed
                  && LogicalPlan.isShuffled(retimed)) {
                throw retimed
                    .time()
                    .location()
                    .semanticError(
                        "a later window or join goes by this time, which is set after a join; put"
                            + " TIMESTAMP on the source instead");
              }
            });
  }

  private static long advanceOf(WindowClause clause) {
    NodeLocation location = clause.location();
    long size = clause.size().toMillis();
    long advance = requireNonNullElse(clause.advance(), clause.size()).toMillis();
    if ((clause.advance() != null) != (clause.kind() == WindowKind.HOPPING)) {
      throw location.semanticError(
          clause.advance() == null
              ? "it needs ADVANCE BY, as in ADVANCE BY 10 SECONDS"
              : "only a HOPPING window takes ADVANCE BY");
    } else if (advance == 0 || size == 0) {
      throw location.semanticError("its size and its advance must be above zero");
    } else if (advance > size) {
      throw location.semanticError(
          "it must not advance by more than its SIZE, or rows would be in no window");
    } else if (size > MAX_OVERLAP * Math.min(advance, Long.MAX_VALUE / MAX_OVERLAP)) {
      throw location.semanticError(
          "each row would be in more than " + MAX_OVERLAP + " windows; advance by more");
    }
    return advance;
  }
}
