package io.tenon.connect.sql.logical;

import io.tenon.connect.sql.script.JoinSide;
import java.util.List;

/** How a join finds the rows that match, and what it stores for that. */
public sealed interface JoinMethod {
  /** Each row of the left stream takes the current row of the right table. */
  record StreamTable() implements JoinMethod {}

  /** Each row of the left stream takes the row that the right table had at its time. */
  record AsOf(long graceMs) implements JoinMethod {}

  /**
   * Two streams' rows match if the right one is at most {@code beforeMs} earlier than the left one,
   * and at most {@code afterMs} later.
   *
   * @param padsAtOnce whether an outer join pads a row on its arrival, and not when its window
   *     closes
   */
  record Within(long beforeMs, long afterMs, long graceMs, boolean padsAtOnce)
      implements JoinMethod {
    /** Returns how much later than a row of this side its match may be. */
    public long reachMs(JoinSide side) {
      return side == JoinSide.LEFT ? afterMs : beforeMs;
    }
  }

  /** Two tables have the same key. */
  record PrimaryKey() implements JoinMethod {}

  /**
   * Many rows of the left table refer to the key of the right one.
   *
   * @param leftIdentity the indexes of the columns that tell the left table's rows apart
   */
  record ForeignKey(List<Integer> leftIdentity) implements JoinMethod {}
}
