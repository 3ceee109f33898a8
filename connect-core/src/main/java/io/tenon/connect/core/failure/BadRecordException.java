package io.tenon.connect.core.failure;

import org.apache.kafka.connect.errors.DataException;

/** The record itself is at fault. This is the only failure that may reach a dead-letter queue. */
public final class BadRecordException extends DataException {
  private static final long serialVersionUID = 1L;

  public BadRecordException(String problem) {
    super(problem);
  }

  /** The same problem, with where it was met before it. */
  public BadRecordException at(String place) {
    return new BadRecordException(place + ": " + getMessage());
  }

  /** A buffer can hold many of these, and the message says all that a user needs. */
  @Override
  public synchronized Throwable fillInStackTrace() {
    return this;
  }
}
