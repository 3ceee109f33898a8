package io.tenon.connect.core.plugin;

import java.time.Duration;
import java.util.Map;
import org.slf4j.MDC;

/** Starts and stops the threads that work for a task. */
public final class TaskThreads {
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
   * Interrupts and aborts again and again, since the thread may be just about to take a connection.
   */
  public static boolean halt(Thread thread, Runnable abort, Duration limit) {
    long deadline = System.nanoTime() + limit.toNanos();
    try {
      while (thread.isAlive() && System.nanoTime() - deadline < 0) {
        thread.interrupt();
        abort.run();
        thread.join(20);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return !thread.isAlive();
  }
}
