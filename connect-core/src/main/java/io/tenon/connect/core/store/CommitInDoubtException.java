package io.tenon.connect.core.store;

import io.tenon.connect.core.failure.OutageException;
import java.util.function.Supplier;
import org.apache.kafka.connect.errors.ConnectException;

/** A commit was sent and no reply came, so the transaction may or may not have taken effect. */
public final class CommitInDoubtException extends ConnectException {
  private static final long serialVersionUID = 1L;

  private final transient Supplier<Outcome> inquiry;

  /** What became of a commit. */
  public enum Outcome {
    COMMITTED,
    ROLLED_BACK,
    /** The database can no longer tell. */
    UNKNOWN
  }

  public CommitInDoubtException(OutageException cause, Supplier<Outcome> inquiry) {
    super(cause.getMessage(), cause);
    this.inquiry = inquiry;
  }

  /** Asks the database, and throws {@link OutageException} for as long as it has no answer. */
  public Outcome inquire() {
    return inquiry.get();
  }
}
