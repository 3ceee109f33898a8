package io.tenon.connect.core.failure;

import org.apache.kafka.connect.errors.ConnectException;

/** Something that only a person can mend: a missing table, a privilege, a password. */
public final class MisconfigurationException extends ConnectException {
  private static final long serialVersionUID = 1L;

  public MisconfigurationException(String problem) {
    super(problem);
  }

  public MisconfigurationException(String problem, Throwable cause) {
    super(problem, cause);
  }
}
