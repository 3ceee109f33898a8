package io.tenon.connect.core.sink.writer;

import io.tenon.connect.core.concurrent.TaskThreads;
import io.tenon.connect.core.sink.evolution.TableInDoubtException;
import io.tenon.connect.core.store.TableCatalog;
import java.time.Duration;
import org.apache.kafka.connect.errors.ConnectException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes each batch from the buffer as soon as the one before it is written. */
public final class WriterThread {
  private static final Logger LOG = LoggerFactory.getLogger(WriterThread.class);
  private static final Duration HALT_LIMIT = Duration.ofSeconds(10);

  private final Thread thread;
  private final TableCatalog store;
  private volatile boolean halting;

  public WriterThread(String name, WriterContext context, BatchWriter writer, TableCatalog store) {
    this.store = store;
    thread = TaskThreads.start(name, () -> run(context, writer));
  }

  /** Abandons the transaction in progress, and returns when nothing more will be written. */
  public void halt() {
    halting = true;
    if (!TaskThreads.halt(thread, store::abort, HALT_LIMIT)) {
      throw new ConnectException(thread.getName() + " did not stop");
    }
  }

  private void run(WriterContext context, BatchWriter writer) {
    try {
      while (!halting) {
        try {
          writer.writeNext();
        } catch (TableInDoubtException doubt) {
          context.stopped().stop(doubt);
        }
      }
    } catch (InterruptedException | RuntimeException | Error e) {
      if (halting) {
        LOG.debug("The writer was halted", e);
      } else {
        context.buffer().fail(e);
      }
    } finally {
      context.activity().abandon();
    }
  }
}
