package io.tenon.connect.core.sink;

import io.tenon.connect.core.table.TableStore;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.connect.errors.ConnectException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** Takes each batch from the buffer as soon as the one before it is written. */
final class WriterThread {
  private static final Logger LOG = LoggerFactory.getLogger(WriterThread.class);
  private static final Duration HALT_LIMIT = Duration.ofSeconds(10);

  private final Thread thread;
  private final TableStore store;
  private volatile boolean halting;

  WriterThread(String name, RecordBuffer buffer, BatchWriter writer, TableStore store) {
    this.store = store;
    Map<String, String> logContext = MDC.getCopyOfContextMap();
    thread =
        new Thread(
            () -> {
              if (logContext != null) {
                MDC.setContextMap(logContext);
              }
              run(buffer, writer);
            },
            name);
    thread.setDaemon(true);
    thread.start();
  }

  /** Abandons the transaction in progress, and returns when nothing more will be written. */
  void halt() {
    halting = true;
    long deadline = System.nanoTime() + HALT_LIMIT.toNanos();
    try {
      // Again and again: the writer may be just about to take a connection.
      while (thread.isAlive()) {
        if (System.nanoTime() - deadline > 0) {
          throw new ConnectException(thread.getName() + " did not stop");
        }
        thread.interrupt();
        store.abort();
        thread.join(20);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ConnectException("Interrupted while " + thread.getName() + " was stopping", e);
    }
  }

  private void run(RecordBuffer buffer, BatchWriter writer) {
    try {
      while (!halting) {
        writer.write(buffer.nextBatch());
      }
    } catch (InterruptedException | RuntimeException | Error e) {
      if (halting) {
        LOG.debug("The writer was halted", e);
      } else {
        buffer.fail(e);
      }
    }
  }
}
