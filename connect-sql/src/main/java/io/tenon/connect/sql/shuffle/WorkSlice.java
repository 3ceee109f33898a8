package io.tenon.connect.sql.shuffle;

import io.tenon.connect.sql.state.HeapBudget.HeapShare;
import io.tenon.connect.sql.state.Timers;
import java.util.function.Consumer;

/**
 * A short stretch of an operator's work. One entry or one watermark may give millions of rows, so
 * an operator stops when its slice is over, and goes on later, perhaps after a commit.
 */
public final class WorkSlice {
  /** How many entries of a store an operator reads at a time. */
  public static final int PAGE = 256;

  private static final int MAX_ROWS = 5_000;

  private final HeapShare heap;
  private int rows;

  WorkSlice(HeapShare heap) {
    this.heap = heap;
  }

  public void countRow() {
    rows++;
  }

  /** It is never over before its first row, so every slice gets something done. */
  public boolean isOver() {
    return rows > 0 && (rows >= MAX_ROWS || heap.exceeds(1));
  }

  /** Gives the action each timer that the watermark has passed, until the slice is over. */
  public void fire(Timers timers, long watermark, Consumer<Timers.EventTimer> action) {
    while (timers.isDue(watermark) && !isOver()) {
      action.accept(timers.take());
      countRow();
    }
  }
}
