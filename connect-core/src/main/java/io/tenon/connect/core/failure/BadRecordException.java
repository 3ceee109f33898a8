package io.tenon.connect.core.failure;

import java.util.OptionalInt;
import org.apache.kafka.connect.errors.DataException;

/** The record itself is at fault. This is the only failure that may reach a dead-letter queue. */
public final class BadRecordException extends DataException {
  private static final long serialVersionUID = 1L;

  private final int row;
  private final Violation violation;

  /** The kinds of constraint that a change may break only because it came before another change. */
  public enum Violation {
    FOREIGN_KEY,
    UNIQUE_KEY,
    OTHER
  }

  public BadRecordException(String problem) {
    this(problem, OptionalInt.empty());
  }

  public BadRecordException(String problem, OptionalInt row) {
    this(problem, row.orElse(-1), Violation.OTHER);
  }

  public BadRecordException(String problem, Violation violation) {
    this(problem, -1, violation);
  }

  private BadRecordException(String problem, int row, Violation violation) {
    super(problem);
    this.row = row;
    this.violation = violation;
  }

  public Violation violation() {
    return violation;
  }

  /**
   * Returns the index of the row that a database named when it refused a batch. The index is only a
   * hint.
   */
  public OptionalInt row() {
    return row < 0 ? OptionalInt.empty() : OptionalInt.of(row);
  }

  /**
   * Returns the same problem with its location, such as an offset or a column, at the start of the
   * message.
   */
  public BadRecordException at(String location) {
    return new BadRecordException(location + ": " + getMessage());
  }

  /**
   * Omits the stack trace. A buffer can hold many of these exceptions, and the message says all
   * that a user needs.
   */
  @Override
  public synchronized Throwable fillInStackTrace() {
    return this;
  }
}
