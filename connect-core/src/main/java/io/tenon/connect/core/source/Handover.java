package io.tenon.connect.core.source;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.tenon.connect.core.concurrent.TaskThreads;
import io.tenon.connect.core.config.OptionValues;
import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a source on a thread of its own, and passes its batches to the worker through a bounded
 * queue. Reading then overlaps with the worker's converting and sending, and {@code poll} never
 * blocks for long, which would keep the worker from stopping the task.
 *
 * <p>The source's thread calls {@link #give}, the worker's task thread calls {@link #take}, and any
 * thread may call {@link #acknowledge}. Those three share only the queue and the atomic and
 * volatile fields, and never take the lock, which orders {@link #start} and {@link #close}.
 */
public final class Handover {
  private static final Logger LOG = LoggerFactory.getLogger(Handover.class);
  private static final int BATCHES_AHEAD = 2;
  private static final int MAX_UNACKNOWLEDGED = 1000;
  private static final long POLL_MS = 100;
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(3);

  private final BlockingQueue<List<SourceRecord>> ready = new ArrayBlockingQueue<>(BATCHES_AHEAD);
  private final AtomicInteger unacknowledged = new AtomicInteger();
  private final Clock clock;
  private final boolean throttled;
  private volatile @Nullable Thread pollingThread;
  private volatile @Nullable Throwable failure;
  private volatile boolean closing;

  @GuardedBy("this")
  private @Nullable Thread thread;

  @GuardedBy("this")
  private Consumer<Thread> abort = thread -> {};

  @GuardedBy("this")
  private Runnable release = () -> {};

  /** The part that each source supplies. It gives batches for as long as the handover is open. */
  public interface RecordProducer extends Runnable {
    /**
     * The name of this kind of source, which appears in the names of its thread and its metrics.
     */
    String name();

    MetricGroup metrics();

    /** Unblocks the source's thread where an interrupt would not, such as in a socket read. */
    void abort(Thread thread);

    /**
     * Releases the source's resources. It is called once the thread has ended and the task has
     * stopped.
     */
    void close();
  }

  Handover(Map<String, String> config, Clock clock) {
    this.clock = clock;
    // With transaction.boundary=interval, the worker acknowledges records only when an interval
    // ends, so waiting for acknowledgements would stall it.
    throttled = !OptionValues.is(config, "transaction.boundary", "interval");
  }

  synchronized void start(String name, RecordProducer work) {
    abort = work::abort;
    Runnable releaseWork = TaskThreads.closeOnLastRelease(work::close);
    release = releaseWork;
    thread =
        TaskThreads.start(
            name,
            () -> {
              try {
                work.run();
              } catch (RuntimeException | Error e) {
                LOG.debug("{} has ended", name, e);
                failure = e;
              } finally {
                releaseWork.run();
              }
            });
  }

  /** Logs advice about the worker's settings that a source cannot compensate for. */
  static void logAdvice(Map<String, String> connector) {
    if (!connector.containsKey("producer.override.batch.size")) {
      LOG.info(
          "A worker's producer sends one batch of 16 KB at a time by default. For more speed, set"
              + " producer.override.batch.size=262144");
    }
    if (toleratesErrors(connector)) {
      LOG.warn(
          "With errors.tolerance=all, the worker skips any record that it cannot convert or send,"
              + " and a source has no dead-letter queue for those. Leave it at none to lose no"
              + " record");
    }
  }

  public static boolean toleratesErrors(Map<String, String> connector) {
    return OptionValues.is(connector, "errors.tolerance", "all");
  }

  public boolean isOpen() {
    return !closing;
  }

  /**
   * Queues a batch, and blocks while the queue is full. With exactly-once support, no transaction
   * ends inside a batch.
   */
  public void give(List<SourceRecord> batch) {
    try {
      boolean given = batch.isEmpty();
      while (!given && !closing) {
        given = ready.offer(batch, POLL_MS, TimeUnit.MILLISECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ConnectException("Interrupted while waiting for the worker", e);
    }
  }

  /**
   * Returns the next batch for {@code poll}, or null. A failure of the source is thrown only after
   * the batches before it have been taken.
   */
  @Nullable List<SourceRecord> take() throws InterruptedException {
    awaitProducer();
    Throwable ended = failure;
    List<SourceRecord> batch = ready.poll(ended == null ? POLL_MS : 0, TimeUnit.MILLISECONDS);
    if (batch == null && ended != null && !closing) {
      throw new ConnectException(ended.getMessage(), ended);
    }
    unacknowledged.addAndGet(batch == null ? 0 : batch.size());
    return batch;
  }

  /** Counts one record for which the worker has called {@code commitRecord}. */
  void acknowledge() {
    if (unacknowledged.decrementAndGet() == MAX_UNACKNOWLEDGED) {
      LockSupport.unpark(pollingThread);
    }
  }

  synchronized void close() {
    if (closing) {
      return;
    }
    closing = true;
    Thread running = thread;
    Consumer<Thread> abortWork = abort;
    if (running != null
        && !TaskThreads.finish(running, () -> abortWork.accept(running), STOP_TIMEOUT)) {
      LOG.warn(
          "{} did not stop in time, and ends when its current call returns", running.getName());
    }
    release.run();
  }

  /**
   * Waits briefly while too many records are unacknowledged. The worker retains each record until
   * the broker has it, and its producer would accept a hundred thousand. Garbage collection of such
   * a backlog costs more than all other work on the records.
   */
  private void awaitProducer() {
    pollingThread = Thread.currentThread();
    long deadline = clock.nanoTime() + TimeUnit.MILLISECONDS.toNanos(POLL_MS);
    while (throttled
        && unacknowledged.get() > MAX_UNACKNOWLEDGED
        && deadline - clock.nanoTime() > 0) {
      LockSupport.parkNanos(deadline - clock.nanoTime());
    }
    // After a timeout the excess is forgotten, because a distant broker needs more records in
    // flight, and the worker does not acknowledge every record that it skips.
    unacknowledged.updateAndGet(count -> Math.max(0, Math.min(count, MAX_UNACKNOWLEDGED)));
  }
}
