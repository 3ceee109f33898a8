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

  /** The thread logs in the name of the task that starts it. */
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
   * Both a thread and its closer run the result, and the later of them does the closing. So no
   * interrupt can cut that short, which would leave a pool's threads behind.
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
   * As {@link #halt}, for a thread that has been told to end: it gets a moment to do so in good
   * order.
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
   * Interrupts and aborts again and again, since the thread may be just about to take a connection.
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
