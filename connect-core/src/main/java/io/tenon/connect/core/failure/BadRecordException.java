package io.tenon.connect.core.failure;

import java.util.OptionalInt;
import org.apache.kafka.connect.errors.DataException;

/** The record itself is at fault. This is the only failure that may reach a dead-letter queue. */
public final class BadRecordException extends DataException {
  private static final long serialVersionUID = 1L;

  private final int row;

  public BadRecordException(String problem) {
    this(problem, OptionalInt.empty());
  }

  public BadRecordException(String problem, OptionalInt row) {
    super(problem);
    this.row = row.orElse(-1);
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
