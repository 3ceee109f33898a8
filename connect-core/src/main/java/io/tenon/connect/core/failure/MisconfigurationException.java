package io.tenon.connect.core.failure;

import org.apache.kafka.connect.errors.ConnectException;

/**
 * A problem that only a person can fix, such as a missing table, a missing privilege or a wrong
 * password.
 */
public final class MisconfigurationException extends ConnectException {
  private static final long serialVersionUID = 1L;

  public MisconfigurationException(String problem) {
    super(problem);
  }

  public MisconfigurationException(String problem, Throwable cause) {
    super(problem, cause);
  }
}
