package io.tenon.connect.core.failure;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Aborts a connection whose work does not finish in time. A socket's read timeout is not enough,
 * because it does not end a write to a peer that has stopped responding.
 */
public final class Deadline implements AutoCloseable {
  private final CompletableFuture<Boolean> inTime = new CompletableFuture<>();

  /** The abort action runs on a thread that the whole JVM shares, so it must not block. */
  @SuppressWarnings("FutureReturnValueIgnored") // The dependent stage has no result.
  public Deadline(Duration timeout, Runnable abort) {
    inTime
        .completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS)
        .thenAccept(
            met -> {
              if (!met) {
                abort.run();
              }
            });
  }

  public boolean hasPassed() {
    return !inTime.getNow(true);
  }

  @Override
  public void close() {
    inTime.complete(true);
  }
}
