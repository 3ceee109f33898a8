package io.tenon.connect.core.failure;

/**
 * How many of a lane's changes to send next. A refused insert is cut until the record at fault
 * stands alone: around the row that the store has named, or else in halves. Each success doubles
 * the length again.
 */
public final class Bisection {
  private final int total;
  private int length;

  /** The index of the record that the store has named, or -1. */
  private int suspect = -1;

  public Bisection(int total) {
    this.total = total;
    length = total;
  }

  /** At least one. */
  public int next(int done) {
    return Math.max(1, suspect < done ? length : suspect - done);
  }

  public void accepted() {
    length = Math.min(2 * Math.max(1, length), total);
  }

  /** If all before a named row is refused too, names could shorten it by only one a time. */
  public boolean heedsNames(int done) {
    return suspect <= done;
  }

  /** The next insert has this length, and if {@code named}, the record after it is the suspect. */
  public void refused(int done, int shorter, boolean named) {
    length = shorter;
    suspect = named ? done + shorter : -1;
  }
}
