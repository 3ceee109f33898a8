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

  /** The index of the row that a database has named in refusing several. It is only a hint. */
  public OptionalInt row() {
    return row < 0 ? OptionalInt.empty() : OptionalInt.of(row);
  }

  /** The same problem, with where it was met before it. */
  public BadRecordException at(String location) {
    return new BadRecordException(location + ": " + getMessage());
  }

  /** A buffer can hold many of these, and the message says all that a user needs. */
  @Override
  public synchronized Throwable fillInStackTrace() {
    return this;
  }
}
