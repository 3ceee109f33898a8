package io.tenon.connect.core.failure;

/**
 * Fails the task from inside a transform or a converter. With {@code errors.tolerance=all}, Connect
 * skips the record on any {@link Exception}; only an {@link Error} gets past that and stops the
 * task with the record's offset uncommitted.
 */
public final class TaskFailure extends Error {
  private static final long serialVersionUID = 1L;

  public TaskFailure(String location, RuntimeException cause) {
    super(location + ": " + cause.getMessage(), cause);
  }
}
