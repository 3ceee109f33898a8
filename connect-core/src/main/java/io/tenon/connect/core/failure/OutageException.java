package io.tenon.connect.core.failure;

import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * A system is unavailable for now, and the same work may succeed later. This is not Connect's
 * {@code RetriableException}, because some workers drop the record when their retries of that
 * exception run out.
 */
public final class OutageException extends ConnectException {
  private static final long serialVersionUID = 1L;

  public OutageException(String problem, @Nullable Throwable cause) {
    super(problem, cause);
  }
}
