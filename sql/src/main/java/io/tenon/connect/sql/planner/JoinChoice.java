package io.tenon.connect.sql.planner;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.sql.logical.JoinMethod;
import io.tenon.connect.sql.logical.LogicalPlan;
import io.tenon.connect.sql.planner.JoinCondition.KeyPair;
import io.tenon.connect.sql.script.JoinClause;
import io.tenon.connect.sql.script.JoinKind;
import io.tenon.connect.sql.script.JoinSide;
import io.tenon.connect.sql.tree.NodeLocation;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * How one join is computed. It depends on whether each side is a stream or a table, and on which
 * tables' keys the condition covers.
 *
 * @param first the side of the script that becomes the plan's left one: the stream that is joined
 *     to a table, or the table that refers to another
 * @param keys the equalities by which both sides are shuffled
 */
record JoinChoice(JoinMethod method, JoinSide first, List<KeyPair> keys) {
  /** Throws {@code SemanticException} for a join that cannot be computed. */
  static JoinChoice of(JoinClause clause, JoinCondition on, JoinOperand left, JoinOperand right) {
    boolean leftIsTable = left.rows().node().isTable();
    boolean rightIsTable = right.rows().node().isTable();
    NodeLocation location = clause.location();
    if (on.pairs.isEmpty()) {
      throw clause
          .on()
          .location()
          .semanticError("it needs an equality between the two sides, as in a.id = b.id");
    } else if (clause.asOf() != null && (leftIsTable || !rightIsTable)) {
      throw location.semanticError(
          "FOR SYSTEM_TIME AS OF is for a table that is joined to a stream");
    } else if (!leftIsTable && !rightIsTable) {
      return ofStreams(clause, on);
    } else if (!clause.within().isEmpty()) {
      throw location.semanticError(
          "WITHIN is for two streams, and a table has one row for each key; leave it out");
    } else if (clause.grace() != null && clause.asOf() == null) {
      throw location.semanticError("GRACE PERIOD goes with WITHIN, or with FOR SYSTEM_TIME AS OF");
    }
    return leftIsTable && rightIsTable
        ? ofTables(clause, on, left, right)
        : ofStreamAndTable(clause, on, leftIsTable ? left : right);
  }

  private static JoinChoice ofStreams(JoinClause clause, JoinCondition on) {
    List<Duration> within = clause.within();
    if (within.isEmpty()) {
      throw clause
          .location()
          .semanticError("two streams need a bound in time before ON, as in WITHIN 1 HOUR");
    }
    return new JoinChoice(
        new JoinMethod.Within(
            within.get(0).toMillis(),
            within.get(within.size() - 1).toMillis(),
            graceOf(clause),
            clause.grace() == null),
        JoinSide.LEFT,
        on.pairs.stream().distinct().toList());
  }

  private static JoinChoice ofStreamAndTable(
      JoinClause clause, JoinCondition on, JoinOperand table) {
    List<KeyPair> keys = on.covering(table.side(), table.identity());
    NodeLocation location = clause.location();
    if (clause.type().keeps(table.side())) {
      throw location.semanticError(
          "a table's row cannot be padded for want of a stream's; use JOIN, or keep only the"
              + " stream's rows");
    } else if (table.rows().window() != null) {
      throw location.semanticError(
          "a stream cannot be joined to a windowed table; join it before the WINDOW");
    } else if (keys == null) {
      throw clause.on().location().semanticError(table.keyAdvice());
    } else if (clause.asOf() != null && LogicalPlan.isShuffled(table.rows().node())) {
      throw location.semanticError(
          "a table that an aggregate or a join computes has no exact history; join its source AS OF"
              + " that time");
    }
    return new JoinChoice(
        clause.asOf() == null ? new JoinMethod.StreamTable() : new JoinMethod.AsOf(graceOf(clause)),
        table.side().other(),
        keys);
  }

  private static JoinChoice ofTables(
      JoinClause clause, JoinCondition on, JoinOperand left, JoinOperand right) {
    List<KeyPair> ofLeft = on.covering(JoinSide.LEFT, left.identity());
    List<KeyPair> ofRight = on.covering(JoinSide.RIGHT, right.identity());
    if (ofLeft != null && ofRight != null && Set.copyOf(ofLeft).equals(Set.copyOf(ofRight))) {
      if (clause.type() == JoinKind.FULL && on.residual(ofLeft) != null) {
        throw clause
            .on()
            .location()
            .semanticError(
                "a full join of tables would have two rows for one key; compare only the keys, and"
                    + " filter with WHERE");
      }
      return new JoinChoice(new JoinMethod.PrimaryKey(), JoinSide.LEFT, ofLeft);
    } else if (ofRight != null && !clause.type().keeps(JoinSide.RIGHT)) {
      return byForeignKey(left, ofRight);
    } else if (ofLeft != null && !clause.type().keeps(JoinSide.LEFT)) {
      return byForeignKey(right, ofLeft);
    } else if (ofLeft == null && ofRight == null) {
      throw clause.on().location().semanticError(right.keyAdvice());
    }
    throw clause
        .location()
        .semanticError(
            "the result has the key of the table that refers to the other, so only that table's"
                + " rows can be kept unmatched; use JOIN, or start from that table with LEFT JOIN");
  }

  private static JoinChoice byForeignKey(JoinOperand many, List<KeyPair> keys) {
    PlannedRelation.MissingKey missing = many.rows().missingKey();
    if (missing != null) {
      throw missing
          .query()
          .semanticError("a join needs the key " + missing.key() + "; add it to the items");
    }
    return new JoinChoice(new JoinMethod.ForeignKey(many.rows().identity()), many.side(), keys);
  }

  private static long graceOf(JoinClause clause) {
    return requireNonNullElse(clause.grace(), Windows.DEFAULT_GRACE).toMillis();
  }
}
