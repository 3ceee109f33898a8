package io.tenon.connect.core.failure;

import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * A system is away for now, and the same work may succeed later. It is not Connect's {@code
 * RetriableException}, on which some workers drop the record when their retries run out.
 */
public final class OutageException extends ConnectException {
  private static final long serialVersionUID = 1L;

  public OutageException(String problem, @Nullable Throwable cause) {
    super(problem, cause);
  }
}
