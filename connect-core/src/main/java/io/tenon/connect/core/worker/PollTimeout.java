package io.tenon.connect.core.worker;

import io.tenon.connect.core.concurrent.TaskThreads;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;

/**
 * Asks the worker to call {@code put} again soon, even if no record arrives.
 *
 * <p>{@link SinkTaskContext#timeout} alone is not enough. It applies to the next poll, so it does
 * not shorten the poll in which {@code open} is called. A worker also forgets it when a user
 * resumes the connector. A task that has paused its partitions would then wait for the next offset
 * commit. A watchdog thread therefore wakes the consumer when a request has gone unanswered for a
 * second.
 */
public final class PollTimeout implements AutoCloseable {
  private static final long TIMEOUT_MS = 20;
  private static final long WATCHDOG_INTERVAL_MS = 1000;
  private static final long NO_REQUEST = 0;

  private final SinkTaskContext context;
  private final Thread taskThread = Thread.currentThread();
  private final AtomicLong pendingRequest = new AtomicLong(NO_REQUEST);
  private final CountDownLatch closed = new CountDownLatch(1);
  private long requests;

  /** The task's thread creates it. The consumer is null if the task is not run by a worker. */
  public PollTimeout(
      String threadName, SinkTaskContext context, @Nullable WorkerConsumer consumer) {
    this.context = context;
    if (consumer != null) {
      TaskThreads.start(threadName, () -> watch(consumer));
    }
  }

  public void request() {
    context.timeout(TIMEOUT_MS);
    pendingRequest.set(++requests);
  }

  /** Call this when the worker has called {@code put}. */
  public void answered() {
    pendingRequest.set(NO_REQUEST);
  }

  @Override
  public void close() {
    closed.countDown();
  }

  private void watch(WorkerConsumer consumer) {
    try {
      long previous = NO_REQUEST;
      while (!closed.await(WATCHDOG_INTERVAL_MS, TimeUnit.MILLISECONDS)) {
        long pending = pendingRequest.get();
        if (pending != NO_REQUEST && pending == previous && isWaitingForRecords()) {
          context.timeout(TIMEOUT_MS);
          consumer.wakeup();
        }
        previous = pending;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** A wakeup inside the worker's rebalance listener would make the worker skip {@code open}. */
  private boolean isWaitingForRecords() {
    List<StackTraceElement> frames = List.of(taskThread.getStackTrace());
    return frames.stream().anyMatch(frame -> frame.getMethodName().equals("pollConsumer"))
        && frames.stream().noneMatch(frame -> frame.getMethodName().startsWith("onPartitions"));
  }
}
