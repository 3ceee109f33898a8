package io.tenon.connect.core.concurrent;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.MDC;

/** Starts and stops the threads that work for a task. */
public final class TaskThreads {
  private static final long GRACE_MS = 500;
  private static final long INTERRUPT_INTERVAL_MS = 20;

  private TaskThreads() {}

  /** Starts a daemon thread that inherits the caller's logging context, which names the task. */
  public static Thread start(String name, Runnable work) {
    Map<String, String> logContext = MDC.getCopyOfContextMap();
    Thread thread =
        new Thread(
            () -> {
              if (logContext != null) {
                MDC.setContextMap(logContext);
              }
              work.run();
            },
            name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /**
   * Returns a release action with two owners: a thread, and the code that stops that thread. The
   * second call closes the resource. The interrupt flag is cleared meanwhile, because an
   * interrupted close would leave a pool's threads behind.
   */
  public static Runnable closeOnLastRelease(Runnable closing) {
    AtomicInteger holders = new AtomicInteger(2);
    return () -> {
      if (holders.decrementAndGet() == 0) {
        boolean interrupted = Thread.interrupted();
        try {
          closing.run();
        } finally {
          if (interrupted) {
            Thread.currentThread().interrupt();
          }
        }
      }
    };
  }

  /**
   * As {@link #halt}, for a thread that has already been told to stop. The thread first gets a
   * short grace period in which to end by itself.
   */
  public static boolean finish(Thread thread, Runnable abort, Duration timeout) {
    try {
      thread.join(GRACE_MS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return halt(thread, abort, timeout);
  }

  /**
   * Interrupts a thread and runs {@code abort} until the thread ends or the timeout passes, and
   * returns whether it ended. Both are repeated, because the thread may take a connection just
   * after an abort. The timeout counts the time spent in {@link Thread#join}, so {@code abort} must
   * not block.
   */
  public static boolean halt(Thread thread, Runnable abort, Duration timeout) {
    long maxTries = timeout.toMillis() / INTERRUPT_INTERVAL_MS;
    try {
      for (long tries = 0; tries < maxTries && thread.isAlive(); tries++) {
        thread.interrupt();
        abort.run();
        thread.join(INTERRUPT_INTERVAL_MS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return !thread.isAlive();
  }
}
