package io.tenon.connect.core.sink.buffer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** A call on another thread that is known to have blocked, so that a test can order its steps. */
final class BlockedCall<T> {
  private final FutureTask<T> task;
  private final Thread thread;

  /** Returns once the call waits on a monitor. It fails if the call returns instead. */
  BlockedCall(Callable<T> call) {
    task = new FutureTask<>(call);
    thread = new Thread(task);
    thread.setDaemon(true);
    thread.start();
    while (thread.getState() != Thread.State.WAITING
        && thread.getState() != Thread.State.TIMED_WAITING) {
      assertThat(task.isDone()).as("the call has returned without waiting").isFalse();
      Thread.yield();
    }
  }

  T result() throws Exception {
    return task.get(10, TimeUnit.SECONDS);
  }
}
