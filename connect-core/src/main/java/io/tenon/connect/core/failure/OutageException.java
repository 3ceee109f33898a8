package io.tenon.connect.core.failure;

import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * A system is away for now, and the same work may succeed later. It is not Connect's {@code
 * RetriableException}, on which some workers drop the record when their retries run out.
 */
public final class OutageException extends ConnectException {
  private static final long serialVersionUID = 1L;

  private final boolean commitInDoubt;

  public OutageException(String problem, @Nullable Throwable cause) {
    this(problem, cause, false);
  }

  private OutageException(String problem, @Nullable Throwable cause, boolean commitInDoubt) {
    super(problem, cause);
    this.commitInDoubt = commitInDoubt;
  }

  /** A commit was sent and no reply came, so the work may or may not have been done. */
  public static OutageException duringCommit(String problem, Throwable cause) {
    return new OutageException(problem, cause, true);
  }

  public boolean commitInDoubt() {
    return commitInDoubt;
  }
}
