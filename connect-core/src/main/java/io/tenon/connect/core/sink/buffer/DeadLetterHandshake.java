package io.tenon.connect.core.sink.buffer;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.function.Consumer;

/**
 * Keeps the writer thread from going past a bad record too early. Only the task's thread may report
 * a record to Connect, so the writer waits here for that thread in two cases:
 *
 * <ul>
 *   <li>No report has been accepted yet. The first report fails a task that tolerates no errors,
 *       and such a task must write nothing after its bad record.
 *   <li>The database stores the task's progress, and a dead letter has not reached its topic. After
 *       a crash, the task would skip the bad record and its dead letter would be lost.
 * </ul>
 */
public final class DeadLetterHandshake {
  private final RecordBuffer buffer;
  private final boolean awaitsDelivery;

  @GuardedBy("this")
  private boolean errorsTolerated;

  @GuardedBy("this")
  private boolean allDelivered = true;

  public DeadLetterHandshake(RecordBuffer buffer, boolean awaitsDelivery) {
    this.buffer = buffer;
    this.awaitsDelivery = awaitsDelivery;
  }

  /**
   * Reports each bad record of the buffer, on the task's thread. A reporter that returns normally
   * shows that the task tolerates errors. If it throws, the record stays and holds back its offset.
   */
  public void reportRejected(Consumer<BufferedRecord> reporter) {
    BufferedRecord bad;
    while ((bad = buffer.firstRejected()) != null) {
      reporter.accept(bad);
      synchronized (this) {
        buffer.removeFirstRejected();
        errorsTolerated = true;
        setAllDelivered(false);
      }
    }
  }

  /** The task's thread states whether every dead letter, the worker's own included, has arrived. */
  public synchronized void setAllDelivered(boolean delivered) {
    allDelivered = delivered;
    if (!mustWait()) {
      buffer.setWriterBlocked(false);
      notifyAll();
    }
  }

  /**
   * Blocks the writer thread until it may write. Returns whether errors are known to be tolerated.
   */
  public synchronized boolean awaitReports() throws InterruptedException {
    try {
      while (mustWait()) {
        buffer.setWriterBlocked(true);
        wait();
      }
    } finally {
      buffer.setWriterBlocked(false);
    }
    return errorsTolerated;
  }

  @GuardedBy("this")
  private boolean mustWait() {
    boolean unreported = buffer.firstRejected() != null;
    return awaitsDelivery ? unreported || !allDelivered : unreported && !errorsTolerated;
  }
}
