package io.tenon.connect.sql.shuffle;

import io.tenon.connect.sql.state.HeapBudget.HeapShare;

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
}
