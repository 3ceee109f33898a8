package io.tenon.connect.sql.aggregate;

/** A group's aggregate has outgrown its type. No one record is to blame, so the task fails. */
public final class AggregateOverflowException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public AggregateOverflowException(String problem) {
    super(problem);
  }
}
