package io.tenon.connect.core.failure;

/**
 * Decides how many records of a batch to try next. After a failure the caller tries a shorter run,
 * until the record at fault stands alone. Each success doubles the length again, so one bad record
 * in n costs about 2 log n tries. For use by one thread.
 */
public final class Bisection {
  private int maxLength;
  private int length;

  /** The index of the record that a server's error has named, or -1. */
  private int suspect = -1;

  /** The first try has the maximum length. */
  public Bisection(int maxLength) {
    this.maxLength = maxLength;
    length = maxLength;
  }

  /** The length of the try that starts at this index of the batch. It is at least one. */
  public int next(int start) {
    return Math.max(1, suspect < start ? length : suspect - start);
  }

  public void succeeded() {
    length = Math.min(2 * Math.max(1, length), maxLength);
  }

  /** Sets the length of the next try, which is usually half that of the failed one. */
  public void retryWith(int newLength) {
    length = newLength;
    suspect = -1;
  }

  /** Tries the records before the one that the server has named, and then that record alone. */
  public void retryBefore(int start, int named) {
    length = named;
    suspect = start + named;
  }

  /**
   * Whether to use the row number in the server's error. It is used once per range. If the rows
   * before it fail too, the caller bisects: following each hint would drop one row per retry.
   */
  public boolean takesHint(int start) {
    return suspect <= start;
  }

  /** Changes the length that successes can grow to. */
  public void limit(int newMaxLength) {
    maxLength = newMaxLength;
  }
}
