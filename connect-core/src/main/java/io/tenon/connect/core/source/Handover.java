package io.tenon.connect.core.source;

import io.tenon.connect.core.concurrent.TaskThreads;
import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
 * Makes a source's records on a thread of their own. That overlaps the worker's converting and
 * sending, and keeps a wait out of {@code poll}, where the worker could not stop it.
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
  private @Nullable Thread thread;
  private Consumer<Thread> abort = thread -> {};
  private Runnable release = () -> {};

  /** A source's own part. It gives batches for as long as the hand-over is open. */
  public interface Work extends Runnable {
    /** Of this kind of source, for its thread and its metrics. */
    String name();

    MetricGroup metrics();

    /** Ends any wait of the thread that an interrupt does not. */
    void abort(Thread thread);

    /** Frees what it holds, once it has ended and the task has stopped. */
    void close();
  }

  /** Takes a task's configuration. */
  Handover(Map<String, String> config, Clock clock) {
    this.clock = clock;
    // Such a worker acknowledges records only once in each interval.
    throttled =
        !Objects.toString(config.get("transaction.boundary"), "")
            .strip()
            .equalsIgnoreCase("interval");
  }

  void start(String name, Work work) {
    abort = work::abort;
    release = TaskThreads.closeOnLastRelease(work::close);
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
                release.run();
              }
            });
  }

  /** Tells of the worker's settings that a source cannot make up for. */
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
    return Objects.toString(connector.get("errors.tolerance"), "").strip().equalsIgnoreCase("all");
  }

  public boolean isOpen() {
    return !closing;
  }

  /** Waits for room. With exactly-once support, no transaction ends inside a batch. */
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

  /** For {@code poll}. A failure is thrown once the batches before it have been taken. */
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

  /** For {@code commitRecord}, from any thread. */
  void acknowledge() {
    if (unacknowledged.decrementAndGet() == MAX_UNACKNOWLEDGED) {
      LockSupport.unpark(pollingThread);
    }
  }

  void close() {
    if (closing) {
      return;
    }
    closing = true;
    Thread running = thread;
    if (running != null
        && !TaskThreads.finish(running, () -> abort.accept(running), STOP_TIMEOUT)) {
      LOG.warn("{} is still at work, and ends when that does", running.getName());
    }
    release.run();
  }

  /**
   * The worker keeps each record whole until the broker has it, and its producer would take a
   * hundred thousand. Collecting around that backlog costs more than all the other work on them.
   */
  private void awaitProducer() {
    pollingThread = Thread.currentThread();
    long deadline = clock.nanoTime() + TimeUnit.MILLISECONDS.toNanos(POLL_MS);
    while (throttled
        && unacknowledged.get() > MAX_UNACKNOWLEDGED
        && deadline - clock.nanoTime() > 0) {
      LockSupport.parkNanos(deadline - clock.nanoTime());
    }
    // A distant broker needs more in flight, and the worker does not report every record that it
    // skips.
    unacknowledged.updateAndGet(count -> Math.max(0, Math.min(count, MAX_UNACKNOWLEDGED)));
  }
}
